/* The command line, the commands on standard input, and the loop. README.md is the manual. */
#include "server.h"
#include "tls.h"

#include <err.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void watch_fd(struct watch *watch, int fd, short events)
{
	put_bytes(&watch->fds, &(struct pollfd){fd, events, 0}, sizeof(struct pollfd));
}

void watch_time(struct watch *watch, int64_t when)
{
	if (when < watch->until)
		watch->until = when;
}

static void print_ports(void)
{
	printf("nfsport=%u mountport=%u rpcbindport=%u\n", ports[NFS], ports[MOUNT],
	       ports[RPCBIND]);
}

static void acknowledge(const char *wrong)
{
	if (wrong)
		printf("error: cannot understand %s\n", wrong);
	else
		puts("ok");
}

static void obey(char *line)
{
	const char *verb = strsep(&line, " ");
	if (line && strcmp(verb, "fault") == 0) {
		acknowledge(rules_add(line));
	} else if (line && strcmp(verb, "now") == 0) {
		struct plan plan;
		const char *wrong = plan_parse(&plan, line);
		if (!wrong)
			dispatch_upheavals(&plan);
		acknowledge(wrong);
	} else if (strcmp(verb, "clear") == 0) {
		rules_clear();
		acknowledge(NULL);
	} else if (strcmp(verb, "hits") == 0) {
		rules_print_hits();
	} else if (strcmp(verb, "undone") == 0) {
		printf("%zu\n", unstable_undone);
	} else if (strcmp(verb, "ports") == 0) {
		print_ports();
	} else {
		acknowledge(verb);
	}
}

/* Returns false at the end of standard input. */
static bool read_commands(void)
{
	static struct buffer line;
	char bytes[4096];
	ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
	for (ssize_t i = 0; i < size; i++) {
		put_bytes(&line, bytes[i] == '\n' ? "" : &bytes[i], 1);
		if (bytes[i] == '\n') {
			obey((char *)line.bytes);
			line.size = 0;
		}
	}
	return size > 0;
}

/* Returns whether standard input is readable. */
static bool wait_for_work(void)
{
	static struct watch watch;
	watch.fds.size = 0;
	watch.until = now_ms() + 60000;
	watch_fd(&watch, STDIN_FILENO, POLLIN);
	listeners_watch(&watch);
	connections_watch(&watch);
	dispatch_watch(&watch);
	struct pollfd *fds = (void *)watch.fds.bytes;
	int64_t timeout = watch.until - now_ms();
	if (poll(fds, watch.fds.size / sizeof *fds, timeout > 0 ? (int)timeout : 0) < 0 &&
	    errno != EINTR)
		err(1, "poll");
	return fds[0].revents != 0;
}

static void add_exports(const char *const *descriptions)
{
	static const char *const defaults[] = {"/export", "/readonly,ro",
	                                       "/secure,secure=linux,squash",
	                                       "/tooweak,secure=ganesha,squash", NULL};
	for (descriptions = *descriptions ? descriptions : defaults; *descriptions; descriptions++)
		export_add(*descriptions);
}

static void configure(int argc, char **argv)
{
	static const struct option options[] = {
		{"listen", 1, NULL, 'a'}, {"dead", 1, NULL, 'd'},  {"one-port", 0, NULL, '1'},
		{"export", 1, NULL, 'e'}, {"fault", 1, NULL, 'f'}, {"seed", 1, NULL, 's'},
		{"log", 1, NULL, 'l'},    {"tls", 1, NULL, 't'},   {0},
	};
	const char **descriptions = need(calloc((size_t)argc, sizeof *descriptions));
	size_t count = 0;
	bool one_port = false;
	for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
		if (option == 'a' || option == 'd')
			listeners_add_address(optarg, option == 'd');
		else if (option == '1')
			one_port = true;
		else if (option == 'e')
			descriptions[count++] = optarg;
		else if (option == 's')
			random_seed(strtoull(optarg, NULL, 0));
		else if (option == 'l')
			log_open(optarg);
		else if (option == 't')
			tls_offer(optarg);
		else if (option != 'f' || rules_add(optarg))
			errx(2, "cannot understand %s", argv[optind - 1]);
	}
	if (optind != argc - 1)
		errx(2, "usage: nfs-test-server [OPTION...] DIRECTORY");
	if (chdir(argv[optind]) != 0)
		err(1, "%s", argv[optind]);
	nodes_start();
	add_exports(descriptions);
	free(descriptions);
	listeners_start(one_port);
}

int main(int argc, char **argv)
{
	setvbuf(stdout, NULL, _IOLBF, 0);
	configure(argc, argv);
	print_ports();
	for (;;) {
		bool commanded = wait_for_work();
		listeners_serve();
		dispatch_held();
		connections_serve();
		if (commanded && !read_commands())
			return 0;
	}
}
