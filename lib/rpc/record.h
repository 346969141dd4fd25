/* Record marking (RFC 5531, section 11): turns a stream's bytes into records. It does no I/O. */
#ifndef RPC_RECORD_H
#define RPC_RECORD_H

#include "base/buffer.h"

#include <nfsclient.h>
#include <stdbool.h>

#define RECORD_LAST_FRAGMENT UINT32_C(0x80000000)
enum { RECORD_MARK_SIZE = 4 };

struct record_reader {
	struct buffer_pool *pool;
	size_t limit;
	struct slice record; /* what has arrived of it */
	uint32_t mark;
	unsigned mark_size;
	size_t fragment_left;
	size_t empty_fragments;
};

void record_reader_init(struct record_reader *reader, struct buffer_pool *pool, size_t limit);
void record_reader_destroy(struct record_reader *reader);
/* Takes bytes, up to the end of one record, and returns how many. */
int record_feed(struct record_reader *reader, const uint8_t *bytes, size_t size, nfsc_error *error);
/* Where the rest of the fragment goes, for reading it there; then call record_filled. */
struct slice record_room(const struct record_reader *reader);
void record_filled(struct record_reader *reader, size_t size);
/* Hands over the record, if it is whole. */
bool record_take(struct record_reader *reader, struct slice *record);

#endif
