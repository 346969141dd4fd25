/* A local file that holds the bytes which are being written, so that they need not be kept. */
#ifndef FILE_ORIGINAL_H
#define FILE_ORIGINAL_H

#include "base/buffer.h"

#include <nfsclient.h>
#include <stdbool.h>
#include <sys/stat.h>

/* All zero, it is not set. */
struct original {
	bool is_set;
	int fd;
	struct stat status; /* when it was set */
};

/* Keeps a descriptor of its own. */
int original_open(struct original *original, int fd, nfsc_error *error);
void original_close(struct original *original);
/* Fills `bytes`, and fails if the file has changed since it was set. It waits for the disk. */
int original_read(const struct original *original, struct slice bytes, uint64_t offset,
                  nfsc_error *error);

#endif
