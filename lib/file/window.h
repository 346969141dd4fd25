/* A run of READs in flight, whose bytes are delivered in order. One thread uses it at a time. */
#ifndef FILE_WINDOW_H
#define FILE_WINDOW_H

#include "base/queue.h"
#include "file/shared.h"

/* The calls of the last two raise the shared event. */
enum window_kind { WINDOW_ONE_READ, WINDOW_ONE_POLLED_READ, WINDOW_AHEAD };

struct window {
	nfsc_file *file;
	nfsc *client;
	STAILQ_HEAD(chunk_list, chunk) chunks; /* one for each READ, by offset */
	uint64_t position;                     /* of the next byte to deliver */
	uint64_t requested;                    /* the end of the last chunk */
	uint64_t end;       /* of the file, as last reported; READs may give more */
	uint64_t run;       /* the bytes delivered since the last seek */
	uint32_t piece_max; /* lower than the server's limit after a short READ */
	unsigned growth; /* read-ahead is at most this many times `run`; 0: it is not limited so */
	enum window_kind kind;
	bool was_stale;        /* and no READ has worked since */
	bool suspects_garbage; /* a READ that began past the end gave bytes */
};

struct read_request {
	nfsc_sink_fn *sink;
	void *context;
	uint64_t size, done;
	bool end_is_fresh; /* the server has said where the file ends, during this request */
	bool has_probed;   /* a READ has been sent to find that out */
};

void window_init(struct window *window, nfsc_file *file, nfsc *client, enum window_kind kind);
/* Drops all chunks, and goes on from `position`. */
void window_seek(struct window *window, uint64_t position);
/* Moves to `position`, and keeps what has been read ahead of it. */
void window_skip_to(struct window *window, uint64_t position);
/* Drops what was read ahead in vain, and reads less far ahead from now on. */
void window_drop(struct window *window);
/*
 * Under the shared lock: drops the chunks from the first that is too old, may be from before a
 * change, or met a cancel or an outage that may be over.
 */
void window_drop_outdated(struct window *window, int64_t now);
/* Returns an enum progress, which is PROGRESS_DONE whenever it may block. */
int window_read(struct window *window, struct read_request *request, bool may_block,
                nfsc_error *error);

/* For opening: starts one READ from the start, large enough to see the end of a small file. */
int window_start_first(struct window *window, nfsc_error *error);
/* Waits for it, and gives the attributes that came with it; their type is 0 if none did. */
int window_await_first(struct window *window, nfsc_attrs *attrs, nfsc_error *error);

#endif
