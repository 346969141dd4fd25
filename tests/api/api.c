#include "api.h"

#include <dirent.h>

_Thread_local nfsc_error why;

enum { CLIENTS_MAX = 64 };

static nfsc *clients[CLIENTS_MAX];
static size_t client_count;

int64_t api_number(int64_t result)
{
	return result;
}

int64_t api_pointer(const void *result)
{
	return result ? 0 : why.code > 0 ? -why.code : INT64_MIN;
}

void api_expect(int64_t result, int64_t expected, const char *call, int line)
{
	ck_assert_msg(result == expected, "line %d: %s gave %lld, not %lld: %s", line, call,
	              (long long)result, (long long)expected, why.code ? why.message : "no error");
	ck_assert_msg(why.code == (result < 0 ? -result : 0), "line %d: %s left the code %d", line,
	              call, why.code);
	ck_assert_msg(result >= 0 || (why.message[0] && why.kind > 0),
	              "line %d: %s left no message or no kind", line, call);
}

void api_expect_usage(int line)
{
	ck_assert_msg(why.kind == NFSC_KIND_USAGE, "line %d: the kind is %d", line, why.kind);
}

void *api_must(void *result, const char *call, int line)
{
	ck_assert_msg(result, "line %d: %s: %s", line, call, why.message);
	return result;
}

void api_expect_text(char *text, const char *expected, int line)
{
	ck_assert_msg(strcmp(text, expected) == 0, "line %d: '%s', not '%s'", line, text, expected);
	free(text);
}

static void free_clients(void)
{
	while (client_count > 0) {
		nfsc_free(clients[--client_count]);
		clients[client_count] = NULL; /* or a leak checker would think it in use */
	}
}

static nfsc *keep(nfsc *client)
{
	ck_assert_uint_lt(client_count, CLIENTS_MAX);
	if (client_count == 0)
		ck_assert_int_eq(atexit(free_clients), 0);
	return clients[client_count++] = client;
}

nfsc *client_of(const char *url)
{
	return keep(MUST(nfsc_new(url, NULL, &why)));
}

nfsc *client_with(const char *options)
{
	return client_of(fixture_url(options));
}

nfsc *view_with(nfsc *client, const char *options)
{
	nfsc_options *parsed = MUST(nfsc_options_new(&why));
	OK(nfsc_options_parse(parsed, options, &why));
	nfsc *view = MUST(nfsc_view(client, parsed, &why));
	nfsc_options_free(parsed);
	return keep(view);
}

nfsc_file *open_file(nfsc *client, const char *path, uint32_t flags)
{
	return api_must(nfsc_open(client, NULL, path, flags, 0644, &why), path, __LINE__);
}

nfsc_file *create_file(nfsc *client, const char *path, uint32_t flags)
{
	return open_file(client, path, NFSC_READ | NFSC_WRITE | NFSC_CREATE | flags);
}

void make_tree(nfsc *client, const char *items)
{
	char *copy = MUST(strdup(items)), *rest = copy;
	while (rest) {
		char *target = strsep(&rest, " "), *path = strsep(&target, ">");
		size_t size = strlen(path);
		if (target) {
			OK(nfsc_symlink(client, NULL, path, 0, target, &why));
		} else if (path[size - 1] == '/') {
			OK(nfsc_mkdir(client, NULL, path, 0, 0755, &why));
		} else {
			nfsc_file *file = create_file(client, path, 0);
			GIVES(nfsc_write(file, path, size, &why), size);
			OK(nfsc_close(file, &why));
		}
	}
	free(copy);
}

nfsc_attrs attrs_of(nfsc *client, const char *path)
{
	nfsc_attrs attrs;
	OK(nfsc_stat(client, NULL, path, NFSC_NOFOLLOW, &attrs, &why));
	return attrs;
}

void set_mode(nfsc *client, const char *path, uint32_t mode)
{
	OK(nfsc_setattr(client, NULL, path, 0, &(nfsc_change){NFSC_SET_MODE, .mode = mode}, &why));
}

nfsc_handle handle_of(nfsc *client, const char *path)
{
	nfsc_node *node = MUST(nfsc_lookup(client, NULL, path, NFSC_NOFOLLOW, NULL, &why));
	nfsc_handle handle = *nfsc_node_handle(node);
	nfsc_node_unref(node);
	return handle;
}

const char *remote_path(const char *name)
{
	static char path[1024];
	snprintf(path, sizeof path, "%s/%s", fixture_remote_path(), name);
	return path;
}

void assert_reads(nfsc_file *file, const void *bytes, size_t size, uint64_t offset)
{
	void *found = MUST(malloc(size + 1));
	GIVES(nfsc_pread(file, found, size, offset, &why), size);
	ck_assert_msg(memcmp(found, bytes, size) == 0, "other bytes are at %llu",
	              (unsigned long long)offset);
	free(found);
}

const struct fixture_call *last_call(const char *name)
{
	const struct fixture_call *calls;
	size_t count = fixture_calls(name, &calls);
	ck_assert_msg(count > 0, "no %s came", name);
	return &calls[count - 1];
}

unsigned setting(const char *name, unsigned otherwise)
{
	const char *text = getenv(name);
	return text ? (unsigned)strtoul(text, NULL, 10) : otherwise;
}

static size_t entry_count(const char *directory)
{
	DIR *dir = MUST(opendir(directory));
	size_t count = 0;
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

size_t thread_count(void)
{
	return entry_count("/proc/self/task");
}

size_t descriptor_count(void)
{
	return entry_count("/proc/self/fd");
}

void assert_thread_count(size_t expected)
{
	for (int step = 0; step < 10000 && thread_count() != expected; step++)
		usleep(2000);
	ck_assert_uint_eq(thread_count(), expected);
}
