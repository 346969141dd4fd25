/*
 * stopwatch REPORT COMMAND [ARG...]
 *
 * Runs COMMAND, and writes to the file REPORT its seconds, its processor seconds and its peak
 * resident KiB. A child's peak starts at its parent's size, so Python cannot measure it; time(1)
 * is too coarse.
 */
#include <err.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(2, "usage: stopwatch REPORT COMMAND [ARG...]");
	double start = now();
	pid_t child = fork();
	if (child == 0) {
		execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	int status;
	struct rusage usage;
	if (child < 0 || wait4(child, &status, 0, &usage) < 0)
		err(1, "%s", argv[2]);
	double elapsed = now() - start;
	double processor = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);

	FILE *report = fopen(argv[1], "w");
	if (!report || fprintf(report, "%f %f %ld\n", elapsed, processor, usage.ru_maxrss) < 0 ||
	    fclose(report) != 0)
		err(1, "%s", argv[1]);
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
