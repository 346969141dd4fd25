/*
 * What has been written to a file and is not yet known to be stable. No two pieces overlap, so any
 * of them can be sent again at any time, and always carries the newest bytes. It does no I/O.
 */
#ifndef FILE_PIECES_H
#define FILE_PIECES_H

#include "base/queue.h"
#include "proto/flow.h"
#include "proto/transfer.h"

enum piece_state {
	PIECE_FILLING, /* small, and the next write may join it */
	PIECE_QUEUED,
	PIECE_SENT,
	PIECE_UNSTABLE, /* the server has it, in memory perhaps */
	PIECE_COMMITTING,
	PIECE_STATES
};

struct piece {
	TAILQ_ENTRY(piece) link;
	enum piece_state state;
	uint64_t offset;
	struct slice data; /* without a buffer, the bytes are only in the file's original */
	uint64_t serial;   /* of the oldest write that it holds or has replaced */
	uint64_t verifier, peer;
	const struct commit *commit;
	struct flow_mark mark;
	struct proto_call *call; /* while it is sent */
};

struct pieces {
	TAILQ_HEAD(piece_list, piece) list;
	struct flow *flow; /* is charged for their memory */
	size_t count, bytes[PIECE_STATES];
};

void pieces_init(struct pieces *pieces, struct flow *flow);
void pieces_set_state(struct pieces *pieces, struct piece *piece, enum piece_state state);
/* Replaces its bytes with the same ones, or with their count alone. Takes over the reference. */
void pieces_set_data(struct pieces *pieces, struct piece *piece, struct slice data);
size_t pieces_size(const struct pieces *pieces);
/* Has the piece that is still filling, if there is one, sent as it is. */
void pieces_end_filling(struct pieces *pieces);
void pieces_drop(struct pieces *pieces, struct piece *piece);
/* Cuts a piece that is not sent in two, and returns the second part. NULL without memory. */
struct piece *pieces_split(struct pieces *pieces, struct piece *piece, size_t size);
bool piece_overlaps(const struct piece *piece, uint64_t offset, uint64_t size);
/*
 * Adds bytes that no sent piece overlaps, in place of any older ones. They join the last piece if
 * the two stay within `piece_max`. Takes its own reference. Returns 0 or -ENOMEM.
 */
int pieces_add(struct pieces *pieces, struct slice data, uint64_t offset, uint64_t serial,
               size_t piece_max);

#endif
