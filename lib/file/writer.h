/*
 * Writing an open file. Callers add pieces and wait; whoever holds the file's lock also sends
 * the calls and takes in their replies, so writing needs no thread of its own.
 */
#ifndef FILE_WRITER_H
#define FILE_WRITER_H

#include "file/pieces.h"

/* A second lets the last COMMIT go out without waiting for the one before it. */
enum { COMMITS_MAX = 2 };

struct commit {
	struct proto_call *call; /* NULL while it is not in flight */
	int64_t started_at;
};

/* Under the file's lock. */
struct writer {
	struct pieces pieces;
	struct commit commits[COMMITS_MAX];
	uint64_t serial;                /* of the latest write */
	uint64_t flush_serial;          /* writes up to this one are wanted stable now */
	bool is_short_of_room;          /* so the unstable pieces are committed at once */
	enum proto_stability stability; /* of the WRITEs */
	unsigned losses;                /* COMMITs in a row that showed data to be lost */
	enum { HANDLE_GOOD, HANDLE_STALE, HANDLE_CHECKING, HANDLE_CHECKED } handle_state;
	int64_t handle_checked_at; /* calls that started earlier used the old handle */
	nfsc_error failure;
};

struct write_request {
	nfsc_source_fn *source;
	void *context;
	uint64_t offset, size, done;
	struct slice staged; /* taken from the source, and not yet added; release it at the end */
	uint64_t serial;
};

void writer_init(nfsc_file *file);
void writer_destroy(nfsc_file *file);
/* Under the file's lock. */
bool writer_is_dirty(const nfsc_file *file);
/* Whether a read of this range could miss a write, if the server were to restart. */
bool writer_affects(nfsc_file *file, uint64_t offset, uint64_t size);
/* Where the file ends with all of our writes, or 0 if none is outstanding. */
uint64_t writer_end(nfsc_file *file);

/* These two do not block, and return an enum progress. A flush's serial starts as 0. */
int writer_advance(nfsc_file *file, struct write_request *request, nfsc_error *error);
int writer_advance_flush(nfsc_file *file, uint64_t *serial, nfsc_error *error);
/* After PROGRESS_NEED_THREAD: finds the file again, since its handle was stale. Blocks. */
void writer_recover(nfsc_file *file);

int writer_write(nfsc_file *file, struct write_request *request, nfsc_error *error);
/* Returns 1 if there was anything to make stable. */
int writer_flush(nfsc_file *file, const nfsc *waiter, nfsc_error *error);

/* write_calls.c, under the file's lock: takes in replies, and sends what is due. */
void writer_exchange(nfsc_file *file);
void writer_fail(nfsc_file *file, const nfsc_error *failure);

#endif
