#include "tool.h"

#include "output.h"
#include "remote.h"
#include "report.h"
#include "rules.h"
#include "servers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static mode_t start_umask;

/*
 * A socket must not take the place of a closed standard descriptor, or output would go to the
 * server. Each stand-in is open the wrong way round, so that using it still fails.
 */
static void fill_standard_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && errno == EBADF &&
		    open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) != fd)
			exit(NFSC_KIND_FAILED);
}

void tool_start(const char *name)
{
	fill_standard_descriptors();
	/* A closed pipe ends a tool quietly, also under a parent that ignores the signal. */
	signal(SIGPIPE, SIG_DFL);
	start_umask = umask(0);
	umask(start_umask);
	report_set_names(name, NULL);
	output_open();
	servers_open();
}

int tool_finish(void)
{
	output_close();
	remote_free_all();
	rules_free();
	servers_close();
	return report_exit_status();
}

uint32_t tool_umask(void)
{
	return start_umask;
}
