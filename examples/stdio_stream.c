/* Wraps a file in a FILE *, and numbers its lines: stdio_stream nfs://filer/logs/today */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* for fopencookie; the BSDs have funopen */
#endif
#include <errno.h>
#include <nfsclient.h>
#include <stdio.h>
#include <stdlib.h>

static int64_t with_errno(int64_t result)
{
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

static ssize_t stream_read(void *file, char *buffer, size_t size)
{
	return (ssize_t)with_errno(nfsc_read(file, buffer, size, NULL));
}

static int stream_close(void *file)
{
	return (int)with_errno(nfsc_close(file, NULL));
}

static FILE *stream_open(const char *location, nfsc_error *error)
{
	const cookie_io_functions_t functions = {.read = stream_read, .close = stream_close};
	nfsc *client = nfsc_new(location, NULL, error);
	nfsc_file *file = client ? nfsc_open(client, NULL, "", NFSC_READ, 0, error) : NULL;
	FILE *stream = file ? fopencookie(file, "r", functions) : NULL;

	if (file && !stream) {
		nfsc_error_set(error, errno, "cannot make a stream");
		nfsc_abandon(file);
	}
	nfsc_free(client); /* the file keeps it alive */
	return stream;
}

int main(int argc, char **argv)
{
	nfsc_error error;
	char *line = NULL;
	size_t capacity = 0;

	if (argc != 2) {
		fputs("usage: stdio_stream LOCATION\n", stderr);
		return NFSC_KIND_USAGE;
	}
	FILE *stream = stream_open(argv[1], &error);
	if (!stream) {
		fprintf(stderr, "%s\n", error.message);
		return error.kind;
	}
	for (size_t number = 1; getline(&line, &capacity, stream) > 0; number++)
		printf("%zu %s", number, line);
	int failed = !feof(stream);
	if (failed)
		perror("cannot read");
	free(line);
	return fclose(stream) != 0 || fflush(stdout) != 0 || ferror(stdout) || failed;
}
