/* An open file: what its reader, its writer and the public functions share. */
#ifndef FILE_FILE_H
#define FILE_FILE_H

#include "client/roots.h"
#include "file/reader.h"
#include "file/writer.h"

#include <assert.h>

/* The result of a transfer that must not block, unless it fails. */
enum progress {
	PROGRESS_DONE,
	PROGRESS_WAIT,       /* go on after the file's event */
	PROGRESS_NEED_THREAD /* only a step that blocks can go on */
};

/* What a server's READ gives where the file has no bytes. */
enum past_end { PAST_END_UNKNOWN, PAST_END_NOTHING, PAST_END_GARBAGE };

struct nfsc_file {
	atomic_uint references;
	nfsc *client;
	nfsc_node *node;
	uint32_t flags;
	struct transfer_sizes sizes;
	nfsc_attrs opened;
	void *state; /* the back end's */
	TAILQ_ENTRY(nfsc_file) writers_link;
	struct event event; /* raised when a call ends, or the window or position is given up */

	pthread_mutex_t lock; /* for the rest; never held across a wait */
	nfsc_handle handle;
	uint64_t size; /* the latest that the server reported */
	uint64_t position;
	bool position_is_taken;
	uint64_t read_end; /* where a READ last found the end; UINT64_MAX before that */
	enum past_end past_end;
	bool has_changed; /* a READ has shown that it is not as it was opened */
	struct reader reader;
	struct writer writer;
};

/* Takes its own references to the client and the node. NULL without memory. */
nfsc_file *file_new(nfsc *client, nfsc_node *node, uint32_t flags);
void file_unref(nfsc_file *file);
/* Refuses misuse: no file, one that lacks `needed` among its flags, or a range past 2^63. */
int file_check(const nfsc_file *file, uint32_t needed, uint64_t offset, nfsc_error *error);
nfsc_handle file_handle(nfsc_file *file);
struct proto_route file_route(const nfsc_file *file, nfsc *client);
struct flow_plan file_plan(const nfsc_file *file, struct flow *flow, size_t piece_max);
/* Tells the flow of a READ or WRITE that has just been finished. */
void file_measure(const nfsc_file *file, struct flow *flow, struct flow_mark mark,
                  const struct proto_io_result *reply);
/* Waits, with the lock held before and after, for the event to pass `seen`. */
void file_wait(nfsc_file *file, uint64_t seen);

/* These block, on behalf of `client`: the file's own, or a scope of it. */

/* After a stale handle: goes on only if the same file, unchanged, is found at its path. */
int file_find_again(nfsc_file *file, nfsc *client, nfsc_error *error);
/* Fetches attributes, and notes the size. */
int file_refresh(nfsc_file *file, nfsc *client, nfsc_attrs *attrs, nfsc_error *error);

static inline void file_assert_locked(nfsc_file *file)
{
	assert(pthread_mutex_trylock(&file->lock) == EBUSY);
}

#endif
