/*
 * Counts a file's lines from a poll loop that never blocks elsewhere, with several reads in flight:
 * poll_loop nfs://filer/logs/today
 */
#include <inttypes.h>
#include <nfsclient.h>
#include <poll.h>
#include <stdio.h>

enum { READS = 8, BLOCK_SIZE = 65536 };

static nfsc_loop *loop;
static nfsc_file *file;
static uint64_t next_offset, lines;
static int outstanding;
static nfsc_error failure; /* its code stays 0 while all is well */

static void start_read(char *block);

static void on_read(void *context, int64_t size, const nfsc_error *error)
{
	char *block = context;

	outstanding--;
	if (error)
		failure = *error;
	for (int64_t i = 0; i < size; i++)
		lines += block[i] == '\n';
	if (size == BLOCK_SIZE) /* a read is short only at the end */
		start_read(block);
}

static void start_read(char *block)
{
	nfsc_iovec vector = {block, BLOCK_SIZE};

	if (nfsc_loop_read(loop, file, &vector, 1, next_offset, on_read, block, &failure) > 0)
		outstanding++;
	next_offset += BLOCK_SIZE;
}

/* Opening blocks, so it is a job, on one of the loop's threads. */
static int64_t open_file(void *client, nfsc_error *error)
{
	file = nfsc_open(client, NULL, "", NFSC_READ, 0, error);
	return file ? 0 : -error->code;
}

static void on_open(void *client, int64_t result, const nfsc_error *error)
{
	static char blocks[READS][BLOCK_SIZE];

	(void)client;
	outstanding--;
	if (error)
		failure = *error;
	for (int i = 0; i < READS && result == 0; i++)
		start_read(blocks[i]);
}

int main(int argc, char **argv)
{
	if (argc != 2) {
		fputs("usage: poll_loop LOCATION\n", stderr);
		return NFSC_KIND_USAGE;
	}
	nfsc *client = nfsc_new(argv[1], NULL, &failure);
	if (client && (loop = nfsc_loop_new(1, &failure)) &&
	    nfsc_loop_submit(loop, open_file, on_open, client, &failure) > 0)
		outstanding++;

	/* A program's own descriptors go beside this one. */
	struct pollfd ready = {nfsc_loop_fd(loop), POLLIN, 0};
	while (outstanding > 0 && failure.code == 0)
		if (poll(&ready, 1, -1) > 0)
			nfsc_loop_dispatch(loop, &failure);

	nfsc_error first = failure; /* freeing the loop cancels what is left */
	nfsc_loop_free(loop);
	nfsc_close(file, NULL);
	nfsc_free(client);
	if (first.code != 0) {
		fprintf(stderr, "%s\n", first.message);
		return first.kind;
	}
	return printf("%" PRIu64 "\n", lines) < 0 || fflush(stdout) != 0;
}
