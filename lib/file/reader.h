/*
 * Reading an open file. Reads that follow each other form a stream, whose window reads ahead; any
 * other gets a window of its own, for just its range.
 */
#ifndef FILE_READER_H
#define FILE_READER_H

#include "file/tend.h"
#include "file/window.h"

enum { STREAMS_MAX = 8 };

/* Under the shared lock, except the window while a thread has taken it. */
struct read_stream {
	struct window window;
	bool is_taken;
	uint64_t from, to;         /* what the window held when it was last handed back */
	uint64_t next;             /* where the latest read ended */
	unsigned sequential_reads; /* how many reads in a row began there */
	int64_t used_at;
};

struct reader {
	struct read_stream streams[STREAMS_MAX];
};

void reader_init(nfsc_file *file);
void reader_destroy(nfsc_file *file);
/* These two are for the holder of the lock. The second returns whether bytes are still held. */
void reader_drop(nfsc_file *file);
bool reader_tend(nfsc_file *file, struct tending *tending);
/* Opens with the first READ, whose attributes serve as the fresh ones if the node's are not. */
int reader_begin(nfsc_file *file, bool attrs_are_fresh, nfsc_error *error);
/* Makes a window for one read. */
void reader_open_window(nfsc_file *file, struct window *window, enum window_kind kind,
                        uint64_t offset);
int reader_read(nfsc_file *file, struct read_request *request, uint64_t offset, nfsc_error *error);

#endif
