/*
 * What all of a server's open files of one file handle share: a lock, an event, the order of their
 * writes, and what is known of the size and of changes. The bytes stay with the open file that
 * wrote or read them, so that they travel only under its identity.
 */
#ifndef FILE_SHARED_H
#define FILE_SHARED_H

#include "base/clock.h"
#include "client/client.h"

#include <assert.h>
#include <errno.h>

/* How long bytes that were read ahead, and attributes, are relied on. See nfsc_open(3). */
#define READ_AHEAD_AGE_MAX (3 * SECOND)
#define ATTRS_AGE_MAX SECOND

struct shared_file {
	struct server *server;
	struct event event; /* raised when a call ends, or when something is given back */

	/* Under the lock of the server's table. */
	unsigned references;
	nfsc_handle handle;
	LIST_ENTRY(shared_file) table_link, tended_link;
	bool has_tended_link;

	pthread_mutex_t lock; /* for the rest, and for its open files; never held across a wait */
	LIST_HEAD(, nfsc_file) files, writers;
	uint64_t serial; /* of the latest write */
	uint64_t size; /* the server's, as far as it is known; unstable writes may reach further */
	uint64_t stable_size; /* the file keeps at least this size if the server restarts */
	nfsc_attrs attrs;
	int64_t asked_at;    /* when the call that gave `attrs` started */
	int64_t differed_at; /* when attributes last showed a change */
	int64_t altered_at;  /* when a change of ours last began or ended */
	int64_t resized_at;  /* the same, for one that may have lowered the size */
	bool end_is_taken;   /* by an append */
	bool is_tended;
};

/*
 * table.c. Gives a reference to the state of a node's file, which may be new. NULL
 * without memory.
 */
struct shared_file *shared_open(const nfsc_node *node);
void shared_unref(struct shared_file *shared);
/* After the server has renewed its handles. */
void shared_move(struct shared_file *shared, const nfsc_handle *handle);

void shared_lock(struct shared_file *shared);
void shared_unlock(struct shared_file *shared);
/* With no lock held: waits for the event to pass `seen`, unless cancelled or interrupted. */
int shared_wait(struct shared_file *shared, const nfsc *waiter, uint64_t seen, nfsc_error *error);

/* The rest are for the holder of the lock. */

/* As shared_wait for the next raise, with the lock released meanwhile. */
int shared_wait_locked(struct shared_file *shared, const nfsc *waiter, nfsc_error *error);
/* Clears a flag that others may be waiting for. */
void shared_end_turn(struct shared_file *shared, bool *is_taken);
void shared_note_attrs(struct shared_file *shared, const nfsc_attrs *attrs, int64_t started_at);
/* A write of ours has been accepted or given up; or it is stable, and the file reaches `end`. */
void shared_note_write(struct shared_file *shared, uint64_t end);
/* Ends the use of all that is known of the size and the bytes. */
void shared_forget(struct shared_file *shared);
/* Whether the attributes are recent, and from a call that started after `time`. */
bool shared_knows_since(const struct shared_file *shared, int64_t time);

static inline void shared_assert_locked(struct shared_file *shared)
{
	assert(pthread_mutex_trylock(&shared->lock) == EBUSY);
}

#endif
