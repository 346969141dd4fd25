/* Callbacks and loops that would be slow in Python, or would need its lock on the library's
 * threads. */
#ifndef PYTHON_GLUE_H
#define PYTHON_GLUE_H

#include <nfsclient.h>

enum { GLUE_BATCH_MAX = 1024, GLUE_PATHS_SIZE = 262144 };

/* Entries of a listing. Their paths follow each other, each with a NUL after it. */
typedef struct glue_batch {
	size_t count, paths_size;
	uint8_t types[GLUE_BATCH_MAX];
	nfsc_attrs attrs[GLUE_BATCH_MAX];
	char paths[GLUE_PATHS_SIZE];
	/* An entry that could not be examined ends the batch, and is lent until the next. */
	const nfsc_entry *failed;
} glue_batch;

/* Returns 1 if more may follow, and 0 at the end. */
int glue_read_batch(nfsc_dir *dir, glue_batch *batch, nfsc_error *error);

/* Writes each line to the descriptor `fd` after a digit for its level, unless that would block. */
int glue_set_log(nfsc_options *options, int level, int fd, nfsc_error *error);

/* These move up to `size` bytes, and return how many. A local file is used at its own position. */
int64_t glue_download(nfsc_file *from, int to, uint64_t size, uint64_t offset, nfsc_error *error);
int64_t glue_upload(int from, nfsc_file *to, uint64_t size, uint64_t offset, nfsc_error *error);

/*
 * Whether the local file system of `fd` makes all of its files stable in one flush; and
 * that flush.
 */
int glue_flushes_as_a_whole(int fd);
int glue_flush_file_system(int fd, nfsc_error *error);

#endif
