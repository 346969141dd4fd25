/*
 * Reading an open file. Reads that follow each other share the file's window, which reads ahead;
 * any other gets a window of its own, for just its range.
 */
#ifndef FILE_READER_H
#define FILE_READER_H

#include "file/window.h"

/* Under the file's lock, except the window, which belongs to the thread that has taken it. */
struct reader {
	struct window window;
	bool is_taken, is_outdated;
	uint64_t from, to;         /* what the window held when it was last handed back */
	uint64_t next;             /* where the latest read ended */
	unsigned sequential_reads; /* how many reads in a row began there */
};

void reader_init(nfsc_file *file);
void reader_destroy(nfsc_file *file);
/* Under the file's lock: what was read ahead is no longer right. */
void reader_invalidate(nfsc_file *file);
/* Opens with the first READ, whose attributes serve as the fresh ones if the node's are not. */
int reader_begin(nfsc_file *file, bool attrs_are_fresh, nfsc_error *error);
/* Makes a window for one read. */
void reader_open_window(nfsc_file *file, struct window *window, enum window_kind kind,
                        uint64_t offset);
int reader_read(nfsc_file *file, struct read_request *request, uint64_t offset, nfsc_error *error);

#endif
