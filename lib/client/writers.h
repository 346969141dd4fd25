/*
 * A server's table of open files. The layer of open files keeps it; through it, the layers below
 * wait for a file's writes and report what they learn of the file.
 */
#ifndef CLIENT_WRITERS_H
#define CLIENT_WRITERS_H

#include "base/pool.h"
#include "proto/route.h"

enum { WRITERS_BUCKETS = 256 };

struct writers;
LIST_HEAD(shared_list, shared_file);

struct writer_hooks {
	/* As writers_flush if it `heeds_failures`, and else as writers_await. */
	int (*flush)(nfsc *client, const nfsc_handle *handle, bool heeds_failures,
	             nfsc_error *error);
	void (*wake)(struct writers *table);
	/* As the observer's `saw` or, with no attributes, its `changed`. */
	void (*note)(struct writers *table, const nfsc_handle *handle, const nfsc_attrs *attrs,
	             int64_t started_at);
};

struct writers {
	struct proto_observer observer;
	const struct writer_hooks *_Atomic hooks; /* NULL while no file is open */
	struct rpc_timer timer;
	struct job job;
	atomic_bool job_is_busy;
	/* When a write last became stable, for the handles of each bucket. It outlives a close. */
	_Atomic int64_t stable_at[WRITERS_BUCKETS];

	pthread_mutex_t lock; /* for the rest; taken after a file's, and before the engine's */
	struct shared_list buckets[WRITERS_BUCKETS];
	size_t count;
	struct shared_list tended; /* the files that hold bytes */
	bool is_tending;           /* the timer is set, or the job will set it */
};

void writers_init(struct writers *table);
/* Makes stable what any file of the server has written to a handle. 1 if there was any. */
int writers_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error);
/*
 * The same for one who only looks, and whom writes that the server refused do not concern. It also
 * gives 1 if another thread may have made one stable `since` that clock_now().
 */
int writers_await(nfsc *client, const nfsc_handle *handle, int64_t since, nfsc_error *error);
/* It reads the handle under the table's lock. */
void writers_note_stable(struct writers *table, const nfsc_handle *handle);
size_t writers_bucket(const nfsc_handle *handle);
/* Has all who wait on an open file look at their own cancel state. */
void writers_wake(nfsc *client);

#endif
