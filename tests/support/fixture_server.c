/* Starts and steers the test server, and reads its log. */
#include "fixture_private.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ARGUMENTS_MAX = 64, WAIT_STEP_US = 10000, WAIT_STEPS = 2000 };

static pid_t server;
static int commands;
static FILE *answers;
static char *directory, *log_path;

static const char *read_answer(void)
{
	char line[4096] = "error: it ended";
	bool answered = fgets(line, sizeof line, answers);
	ck_assert_msg(answered && strncmp(line, "error", 5) != 0, "the test server: %s", line);
	return fixture_format("%.*s", (int)strcspn(line, "\n"), line);
}

const char *fixture_command(const char *line)
{
	ck_assert_msg(server, "this test needs the test server");
	ck_assert_int_gt(dprintf(commands, "%s\n", line), 0);
	return read_answer();
}

static void spawn(char **arguments)
{
	int input[2], output[2];
	posix_spawn_file_actions_t actions;
	ck_assert_int_eq(pipe2(input, O_CLOEXEC), 0);
	ck_assert_int_eq(pipe2(output, O_CLOEXEC), 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
	ck_assert_msg(posix_spawn(&server, TEST_SERVER, &actions, NULL, arguments, environ) == 0,
	              "cannot start %s", TEST_SERVER);
	posix_spawn_file_actions_destroy(&actions);
	close(input[0]);
	close(output[1]);
	commands = input[1];
	answers = fdopen(output[0], "r");
	ck_assert_ptr_nonnull(answers);
	read_answer();
}

void fixture_serve(const char *const *options)
{
	ck_assert_msg(directory, "this test needs the test server");
	char *arguments[ARGUMENTS_MAX] = {fixture_format("nfs-test-server"),
	                                  fixture_format("--log=%s", log_path)};
	size_t count = 2;
	for (; *options; options++) {
		ck_assert_uint_lt(count, ARGUMENTS_MAX - 2);
		arguments[count++] = fixture_format("%s", *options);
	}
	arguments[count] = directory;
	fixture_server_stop();
	spawn(arguments);
	fixture_forget_calls();
}

const char *fixture_server_start(const char *work)
{
	directory = fixture_format("%s/remote", work);
	log_path = fixture_format("%s/calls", work);
	ck_assert(mkdir(directory, 0) == 0 && chmod(directory, 0777) == 0);
	fixture_serve((const char *[]){NULL});
	return directory;
}

void fixture_server_stop(void)
{
	int status;
	if (!server)
		return;
	close(commands);
	fclose(answers);
	ck_assert_int_eq(waitpid(server, &status, 0), server);
	server = 0;
	ck_assert_msg(status == 0, "the test server failed");
}

/* The value of a KEY=VALUE word. */
static const char *text_of(const char *line, const char *key)
{
	size_t size = strlen(key);
	for (; *line; line += strcspn(line, " "), line += *line == ' ')
		if (strncmp(line, key, size) == 0 && line[size] == '=')
			return line + size + 1;
	ck_abort_msg("the test server gave no %s", key);
	return "";
}

static uint64_t number_of(const char *line, const char *key)
{
	return strtoull(text_of(line, key), NULL, 10);
}

unsigned fixture_port(const char *key)
{
	return (unsigned)number_of(fixture_command("ports"), key);
}

const char *fixture_url_at(const char *host, const char *path, const char *options)
{
	return fixture_format("nfs://%s%s?rpcbindport=%u%s%s", host, path,
	                      fixture_port("rpcbindport"), options ? "&" : "",
	                      options ? options : "");
}

void fixture_fault(const char *rule)
{
	fixture_command(fixture_format("fault %s", rule));
}

size_t fixture_hits(size_t rule)
{
	const char *list = fixture_command("hits");
	for (char *end;; list = end) {
		size_t hits = strtoul(list, &end, 10);
		ck_assert_msg(end != list, "there is no such rule");
		if (rule-- == 0)
			return hits;
	}
}

static struct fixture_call parse_call(char *line)
{
#define NUMBER(key) .key = number_of(line, #key)
#define TEXT(key) .key = text_of(line, #key)
	struct fixture_call call = {
		NUMBER(time),   NUMBER(connection), NUMBER(port), NUMBER(xid),   NUMBER(version),
		NUMBER(flavor), NUMBER(uid),        NUMBER(gid),  NUMBER(file),  NUMBER(offset),
		NUMBER(count),  TEXT(address),      TEXT(source), TEXT(program), TEXT(proc),
		TEXT(groups),   TEXT(name),         TEXT(how),    TEXT(status),  TEXT(faults)};
	while (line)
		strsep(&line, " ");
	return call;
}

size_t fixture_calls(const char *name, const struct fixture_call **calls)
{
	size_t size, lines = 0, count = 0;
	ck_assert_msg(server, "this test needs the test server");
	char *text = fixture_load(log_path, &size);
	for (size_t i = 0; i < size; i++)
		lines += text[i] == '\n';
	struct fixture_call *found = fixture_keep(calloc(lines + 1, sizeof *found));
	while (lines--) {
		struct fixture_call call = parse_call(strsep(&text, "\n"));
		if (!name || strcmp(name, call.proc) == 0 || strcmp(name, call.program) == 0)
			found[count++] = call;
	}
	if (calls)
		*calls = found;
	return count;
}

void fixture_wait_for(const char *name, size_t count)
{
	for (int step = 0; fixture_calls(name, NULL) < count; step++) {
		ck_assert_msg(step < WAIT_STEPS, "fewer than %zu calls of %s came", count, name);
		usleep(WAIT_STEP_US);
	}
}

void fixture_forget_calls(void)
{
	ck_assert_int_eq(truncate(log_path, 0), 0);
}
