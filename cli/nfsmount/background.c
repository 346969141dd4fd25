#include "background.h"

#include "../common/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int to_parent = -1;

static int await_child(pid_t child, int from_child)
{
	int status;
	char byte;

	if (read(from_child, &byte, 1) == 1)
		return 0;
	if (waitpid(child, &status, 0) == child && WIFEXITED(status))
		return WEXITSTATUS(status);
	report_failure(NFSC_KIND_FAILED, NULL, "the mounting process was killed");
	return NFSC_KIND_FAILED;
}

void background_fork(void)
{
	int ends[2];
	pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

	if (child < 0) {
		report_errno(NULL, errno, "cannot go to the background");
		exit(report_exit_status());
	}
	close(ends[child == 0 ? 0 : 1]);
	if (child > 0)
		_exit(await_child(child, ends[0]));
	to_parent = ends[1];
}

bool background_detach(void)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	bool has_left = null >= 0 && setsid() >= 0 && chdir("/") == 0;

	if (!has_left)
		report_errno(NULL, errno, "cannot go to the background");
	report_to_syslog();
	for (int fd = STDIN_FILENO; has_left && fd <= STDERR_FILENO; fd++)
		has_left = dup2(null, fd) == fd;
	if (null >= 0)
		close(null);
	return has_left && write(to_parent, "", 1) == 1 && close(to_parent) == 0;
}
