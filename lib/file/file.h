/* An open file: what its reader, its writer and the public functions share. */
#ifndef FILE_FILE_H
#define FILE_FILE_H

#include "client/roots.h"
#include "file/reader.h"
#include "file/writer.h"

/* The result of a transfer that must not block, unless it fails. */
enum progress {
	PROGRESS_DONE,
	PROGRESS_WAIT,       /* go on after the shared event */
	PROGRESS_NEED_THREAD /* of a read: only a step that blocks can go on */
};

/* What a server's READ gives where the file has no bytes. */
enum past_end { PAST_END_UNKNOWN, PAST_END_NOTHING, PAST_END_GARBAGE };

struct nfsc_file {
	nfsc *client;
	nfsc_node *node;
	struct shared_file *shared;
	uint32_t flags;
	struct transfer_sizes sizes;
	nfsc_attrs opened;
	void *state;       /* the back end's */
	uint64_t position; /* belongs to the thread that has taken it */
	atomic_bool has_locked;

	/* Under the shared lock. */
	LIST_ENTRY(nfsc_file) files_link, writers_link;
	nfsc_handle handle;
	bool position_is_taken;
	uint64_t read_end; /* where a READ last found the end; UINT64_MAX before that */
	int64_t read_at;   /* only a call that starts later can confirm what has been read */
	enum { READS_NONE, READS_VOUCHED, READS_UNVOUCHED } reads; /* since the last check */
	enum past_end past_end;
	bool has_changed; /* a READ has shown that it is not as it was opened */
	struct reader reader;
	struct writer writer;
};

/* Takes its own references to the client and the node. NULL without memory. */
nfsc_file *file_new(nfsc *client, nfsc_node *node, uint32_t flags);
/* Refuses misuse: no file, one that lacks `needed` among its flags, or a range past 2^63. */
int file_check(const nfsc_file *file, uint32_t needed, uint64_t offset, nfsc_error *error);
/* Fails once a lock of the file is lost, so that nothing is read from a cache or put into one. */
int file_check_not_lost(const nfsc_file *file, nfsc_error *error);
/* Fails with ENOTSUP, for `what` NFSv3 lacks and `version` has. */
int file_fail_version(const char *what, const char *version, nfsc_error *error);
nfsc_handle file_handle(nfsc_file *file);
struct proto_route file_route(const nfsc_file *file, nfsc *client);
struct flow_plan file_plan(const nfsc_file *file, struct flow *flow, size_t piece_max);
/* Tells the flow of a READ or WRITE that has just been finished. */
void file_measure(const nfsc_file *file, struct flow *flow, struct flow_mark mark,
                  const struct proto_io_result *reply);
/*
 * Under the lock. A read is vouched for if it came with attributes that are later
 * than its bytes.
 */
void file_note_read(nfsc_file *file, bool is_vouched);
/* Takes the lock for shared_note_attrs. */
void file_note_attrs(nfsc_file *file, const nfsc_attrs *attrs, int64_t started_at);

/* These block; where they take a `client`, it is the file's own, or a view or scope of it. */

/* After a stale handle: goes on only if the same file, unchanged, is found at its path. */
int file_find_again(nfsc_file *file, nfsc *client, nfsc_error *error);
/* Fetches attributes, and notes them. */
int file_refresh(nfsc_file *file, nfsc *client, nfsc_attrs *attrs, nfsc_error *error);
/* Gives attributes whose size counts the writes that have yet to reach the server. */
int file_peek(nfsc_file *file, nfsc_attrs *attrs, nfsc_error *error);
int file_flush(nfsc_file *file, enum flush_kind kind, nfsc_error *error);
/* Gives the first offset from `offset` on that is in data, or in a hole. */
int64_t file_find_content(nfsc_file *file, int64_t offset, enum proto_content what,
                          nfsc_error *error);

#endif
