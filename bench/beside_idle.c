/*
 * A large transfer through the public API, alone and then beside 100 idle files of the same client.
 * It prints the share of its speed that it keeps, in per cent, by the best of three runs of each.
 *
 * beside-idle read URL            reads a file
 * beside-idle write URL SOURCE    copies the local SOURCE to URL; the idle files are URL.N
 */
#include <nfsclient.h>

#include <err.h>
#include <fcntl.h>
#include <float.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Together the idle files ask for more than a client's budget. */
enum { IDLE_FILES = 100, IDLE_BYTES = 512 * 1024, IDLE_STEP = 64 * 1024, RUNS = 3 };
enum { CREATING = NFSC_WRITE | NFSC_CREATE | NFSC_TRUNCATE };

static nfsc_error error;
static const char *source;

static int64_t check(int64_t result)
{
	if (result < 0)
		errx(error.kind, "%s", error.message);
	return result;
}

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static nfsc_file *open_file(nfsc *client, const char *path)
{
	nfsc_file *file = nfsc_open(client, NULL, path,
	                            source ? CREATING : NFSC_READ | NFSC_SEQUENTIAL, 0644, &error);
	check(file ? 0 : -1);
	return file;
}

static const char *idle_path(const char *path, size_t number)
{
	static char numbered[4096];
	snprintf(numbered, sizeof numbered, "%s.%zu", path, number);
	return source ? numbered : path;
}

static nfsc_file *open_idle(nfsc *client, const char *path)
{
	static char bytes[IDLE_STEP];
	nfsc_file *file = open_file(client, path);
	for (size_t done = 0; done < IDLE_BYTES; done += IDLE_STEP)
		check(source ? nfsc_write(file, bytes, IDLE_STEP, &error)
		             : nfsc_read(file, bytes, IDLE_STEP, &error));
	return file;
}

static int discard(void *context, const void *bytes, size_t size)
{
	(void)context, (void)bytes, (void)size;
	return 0;
}

static int64_t read_source(void *context, void *buffer, size_t size)
{
	ssize_t count = read(*(int *)context, buffer, size);
	if (count < 0)
		err(1, "%s", source);
	return count;
}

static double time_transfer(nfsc *client, const char *path)
{
	nfsc_file *file = open_file(client, path);
	double start = now();
	if (source) {
		int fd = open(source, O_RDONLY);
		if (fd < 0)
			err(1, "%s", source);
		check(nfsc_pwrite_from(file, read_source, &fd, UINT64_MAX, 0, &error));
		close(fd);
	} else if ((uint64_t)check(nfsc_pread_to(file, discard, NULL, UINT64_MAX, 0, &error)) !=
	           nfsc_file_attrs(file)->size) {
		errx(1, "the read was short");
	}
	check(nfsc_close(file, &error));
	return now() - start;
}

static double time_beside(const char *directory, const char *name, size_t idle_count)
{
	nfsc_file *idle[IDLE_FILES];
	nfsc *client = nfsc_new(directory, NULL, &error);
	check(client ? 0 : -1);
	for (size_t i = 0; i < idle_count; i++)
		idle[i] = open_idle(client, idle_path(name, i));
	/* So that the idle files' own bytes, which leave within a second, are not timed. */
	sleep(2);
	double seconds = time_transfer(client, name);
	for (size_t i = 0; i < idle_count; i++) {
		check(nfsc_close(idle[i], &error));
		if (source)
			check(nfsc_unlink(client, NULL, idle_path(name, i), 0, &error));
	}
	nfsc_free(client);
	return seconds;
}

int main(int argc, char **argv)
{
	char *slash = argc >= 3 ? strrchr(argv[2], '/') : NULL;
	if (!slash || (!(argc == 3 && strcmp(argv[1], "read") == 0) &&
	               !(argc == 4 && strcmp(argv[1], "write") == 0)))
		errx(2, "usage: beside-idle read URL | write URL SOURCE");
	*slash = '\0';
	source = argv[3];

	double best[2] = {DBL_MAX, DBL_MAX};
	for (size_t run = 0; run < 2 * (size_t)RUNS; run++) {
		double seconds = time_beside(argv[2], slash + 1, run % 2 * IDLE_FILES);
		if (seconds < best[run % 2])
			best[run % 2] = seconds;
	}
	printf("%.0f\n", 100 * best[0] / best[1]);
	if (fclose(stdout) != 0)
		err(1, "standard output");
	return 0;
}
