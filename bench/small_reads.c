/*
 * Reads of 4 KiB through the public API.
 *
 * small-reads sequential URL           copies a file to standard output
 * small-reads random URL COPY BYTES    reads BYTES at random places from 32 threads, compares them
 *                                      with the local COPY, and prints the bytes received for each
 *                                      byte asked for
 */
#include <nfsclient.h>

#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK = 4096, THREADS = 32 };

struct sampling {
	nfsc_file *file;
	int copy;
	uint64_t blocks;
	unsigned reads;
	atomic_uint begun;
};

static void read_in_order(nfsc_file *file)
{
	static char output[16 * BLOCK];
	char block[BLOCK];
	nfsc_error error;
	int64_t size;
	setvbuf(stdout, output, _IOFBF, sizeof output);
	while ((size = nfsc_read(file, block, sizeof block, &error)) > 0)
		if (fwrite(block, (size_t)size, 1, stdout) != 1)
			err(1, "standard output");
	if (size < 0)
		errx(1, "%s", error.message);
}

/* Each read's number picks its block, so every run reads the same ones. */
static uint64_t offset_of(unsigned number, uint64_t blocks)
{
	uint64_t mixed = (number + 1) * UINT64_C(0x9e3779b97f4a7c15);
	mixed = (mixed ^ mixed >> 32) * UINT64_C(0x9e3779b97f4a7c15);
	return (mixed >> 32) % blocks * BLOCK;
}

static void *sample(void *argument)
{
	struct sampling *sampling = argument;
	char block[BLOCK], expected[BLOCK];
	nfsc_error error;
	for (unsigned number; (number = sampling->begun++) < sampling->reads;) {
		uint64_t offset = offset_of(number, sampling->blocks);
		int64_t size = nfsc_pread(sampling->file, block, BLOCK, offset, &error);
		if (size < 0)
			errx(1, "%s", error.message);
		if (size != BLOCK ||
		    pread(sampling->copy, expected, BLOCK, (off_t)offset) != BLOCK ||
		    memcmp(block, expected, BLOCK) != 0)
			errx(1, "a block differs from the local copy");
	}
	return NULL;
}

static void read_at_random(nfsc *client, nfsc_file *file, const char *copy, const char *bytes)
{
	struct sampling sampling = {.file = file,
	                            .copy = open(copy, O_RDONLY),
	                            .blocks = nfsc_file_attrs(file)->size / BLOCK,
	                            .reads = (unsigned)(strtoull(bytes, NULL, 10) / BLOCK)};
	if (sampling.copy < 0)
		err(1, "%s", copy);
	if (sampling.blocks == 0 || sampling.reads == 0)
		errx(2, "there is less than one block to read");

	pthread_t threads[THREADS];
	for (size_t i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, sample, &sampling) != 0)
			errx(1, "cannot start a thread");
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	close(sampling.copy);

	nfsc_counters counters = {0};
	nfsc_error error;
	if (nfsc_get_counters(client, &counters, &error) < 0)
		errx(1, "%s", error.message);
	printf("%.2f\n", (double)counters.bytes_received / BLOCK / sampling.reads);
}

int main(int argc, char **argv)
{
	if (!(argc == 3 && strcmp(argv[1], "sequential") == 0) &&
	    !(argc == 5 && strcmp(argv[1], "random") == 0))
		errx(2, "usage: small-reads sequential URL | random URL COPY BYTES");
	nfsc_error error;
	nfsc *client = nfsc_new(argv[2], NULL, &error);
	nfsc_file *file = client ? nfsc_open(client, NULL, "", NFSC_READ, 0, &error) : NULL;
	if (!file)
		errx(error.kind, "%s", error.message);

	if (argc == 3)
		read_in_order(file);
	else
		read_at_random(client, file, argv[3], argv[4]);

	if (nfsc_close(file, &error) < 0)
		errx(error.kind, "%s", error.message);
	nfsc_free(client);
	if (fclose(stdout) != 0)
		err(1, "standard output");
	return 0;
}
