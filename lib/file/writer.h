/*
 * Writing an open file. Callers add pieces and wait; whoever holds the shared lock also sends the
 * calls and takes in their replies, so writing needs no thread of its own. The pieces of two open
 * files never overlap: a write waits until another file's older bytes in its range are stable.
 */
#ifndef FILE_WRITER_H
#define FILE_WRITER_H

#include "file/original.h"
#include "file/pieces.h"
#include "file/tend.h"

/* A second lets the last COMMIT go out without waiting for the one before it. */
enum { COMMITS_MAX = 2 };

struct commit {
	struct proto_call *call; /* NULL while it is not in flight */
	int64_t started_at;
};

/* A call has gone unanswered. Its data is kept, and is sent again later. */
struct outage {
	nfsc_error error;
	int64_t concerns_until; /* those who have waited since then, or longer, get the error */
	int64_t resume_at;      /* 0 unless sending is paused */
};

/* Under the shared lock. */
struct writer {
	struct pieces pieces;
	struct commit commits[COMMITS_MAX];
	struct original original;
	bool relies_on_original; /* for the pieces that are beyond the budget */
	/*
	 * No cancel reaches it: a WRITE that was given up could still land, on top of
	 * a later one.
	 */
	struct rpc_caller caller;
	uint64_t flush_serial;          /* writes up to this one are wanted stable now */
	bool wants_commit;              /* of the unstable pieces, however few */
	enum proto_stability stability; /* of the WRITEs */
	unsigned losses;                /* COMMITs in a row that showed data to be lost */
	int64_t written_at;             /* of the latest write */
	int64_t send_at, commit_at;     /* when what is held back must go */
	enum { HANDLE_GOOD, HANDLE_STALE, HANDLE_CHECKING, HANDLE_CHECKED } handle_state;
	int64_t handle_checked_at; /* calls that started earlier used the old handle */
	struct job check;          /* of a stale handle */
	nfsc *checker;             /* the job's own view, made when it is first needed */
	struct outage outage;
	nfsc_error failure; /* final */
};

struct write_request {
	nfsc_source_fn *source;
	void *context;
	uint64_t offset, size, done;
	struct slice staged; /* taken from the source, and not yet added; release it at the end */
	uint64_t serial;
	int64_t waits_since; /* 0 while it makes progress */
};

/* Each reports the failure of the flush's own file. */
enum flush_kind {
	FLUSH_ALL,           /* the writes of every open file become stable */
	FLUSH_BEFORE_CHANGE, /* the same, and reports the failure of any */
	FLUSH_TO_SERVER,     /* they need not become stable */
	FLUSH_TO_CLOSE       /* only the file's own, and no interrupt ends the wait */
};

/* Set the first two members. */
struct flush {
	enum flush_kind kind;
	nfsc_file *file; /* may be NULL */
	bool has_begun, has_found_writes;
	uint64_t serial;
	int64_t waits_since;
};

void writer_init(nfsc_file *file);
/* Drops what is not stable. */
void writer_destroy(nfsc_file *file);

/* These three are for the holder of the lock, and look at every open file of the handle. */
bool writer_any_is_dirty(struct shared_file *shared);
/* Whether the server has yet to answer for some write, and so cannot say where the end is. */
bool writer_any_is_in_flight(struct shared_file *shared);
/* How far the pieces reach that have come to the state `least`. */
uint64_t writer_end(struct shared_file *shared, enum piece_state least);

/* Whether a read of this range could miss a write, if the server were to restart. */
bool writer_affects(nfsc_file *file, uint64_t offset, uint64_t size);

/* These two do not block, and return an enum progress. */
int writer_advance(nfsc_file *file, struct write_request *request, nfsc_error *error);
int writer_advance_flush(struct shared_file *shared, struct flush *flush, nfsc_error *error);

int writer_write(nfsc_file *file, struct write_request *request, nfsc_error *error);
int writer_flush(struct shared_file *shared, const nfsc *waiter, struct flush *flush,
                 nfsc_error *error);

/* write_calls.c, under the lock. */

/* Takes in replies, and sends what is due. */
void writer_exchange(nfsc_file *file);
void writer_fail(nfsc_file *file, const nfsc_error *failure);
bool writer_is_dirty(const nfsc_file *file);
/* Before a write is added: sees that it leaves, and is committed, in time. */
void writer_schedule(nfsc_file *file);
/* Returns whether the file still holds bytes. */
bool writer_tend(nfsc_file *file, const struct tending *tending);

#endif
