#include "file/pieces.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

void pieces_init(struct pieces *pieces, struct flow *flow)
{
	*pieces = (struct pieces){.flow = flow};
	TAILQ_INIT(&pieces->list);
}

/* The budget counts a piece's whole buffer, since none of that can be freed before the piece. */
static size_t memory_of(const struct piece *piece)
{
	return piece->data.buffer ? piece->data.buffer->capacity : 0;
}

static void count_in(struct pieces *pieces, const struct piece *piece)
{
	pieces->count++;
	pieces->bytes[piece->state] += piece->data.size;
	pieces->flow->budget.held += memory_of(piece);
}

static void count_out(struct pieces *pieces, const struct piece *piece)
{
	pieces->count--;
	pieces->bytes[piece->state] -= piece->data.size;
	pieces->flow->budget.held -= memory_of(piece);
}

void pieces_set_state(struct pieces *pieces, struct piece *piece, enum piece_state state)
{
	pieces->bytes[piece->state] -= piece->data.size;
	pieces->bytes[state] += piece->data.size;
	piece->state = state;
}

void pieces_set_data(struct pieces *pieces, struct piece *piece, struct slice data)
{
	assert(data.size == piece->data.size && piece->state != PIECE_FILLING);
	count_out(pieces, piece);
	slice_release(&piece->data);
	piece->data = data;
	count_in(pieces, piece);
}

size_t pieces_size(const struct pieces *pieces)
{
	size_t size = 0;

	for (size_t state = 0; state < PIECE_STATES; state++)
		size += pieces->bytes[state];
	return size;
}

void pieces_end_filling(struct pieces *pieces)
{
	if (pieces->bytes[PIECE_FILLING] > 0)
		pieces_set_state(pieces, TAILQ_LAST(&pieces->list, piece_list), PIECE_QUEUED);
}

void pieces_drop(struct pieces *pieces, struct piece *piece)
{
	assert(!piece->call);
	count_out(pieces, piece);
	TAILQ_REMOVE(&pieces->list, piece, link);
	slice_release(&piece->data);
	free(piece);
}

struct piece *pieces_split(struct pieces *pieces, struct piece *piece, size_t size)
{
	struct piece *second = malloc(sizeof *second);

	assert(piece->state != PIECE_SENT && size > 0 && size < piece->data.size);
	if (!second)
		return NULL;
	/* Growing in place would run over the other part. */
	if (piece->state == PIECE_FILLING)
		pieces_set_state(pieces, piece, PIECE_QUEUED);
	count_out(pieces, piece);
	*second = *piece;
	second->offset += size;
	second->data = slice_share(piece->data);
	slice_skip(&second->data, size);
	piece->data.size = size;
	TAILQ_INSERT_AFTER(&pieces->list, piece, second, link);
	count_in(pieces, piece);
	count_in(pieces, second);
	return second;
}

bool piece_overlaps(const struct piece *piece, uint64_t offset, uint64_t size)
{
	return piece->offset < offset + size && offset < piece->offset + piece->data.size;
}

/* Whoever waits for the old bytes to be stable now waits for the new, so `*serial` falls. */
static int cut_out(struct pieces *pieces, uint64_t offset, uint64_t size, uint64_t *serial)
{
	struct piece *piece, *next;

	TAILQ_FOREACH_SAFE (piece, &pieces->list, link, next) {
		if (!piece_overlaps(piece, offset, size))
			continue;
		assert(piece->state != PIECE_SENT);
		if (piece->offset < offset &&
		    !(piece = pieces_split(pieces, piece, (size_t)(offset - piece->offset))))
			return -ENOMEM;
		if (piece->offset + piece->data.size > offset + size &&
		    !pieces_split(pieces, piece, (size_t)(offset + size - piece->offset)))
			return -ENOMEM;
		*serial = LESSER(*serial, piece->serial);
		pieces_drop(pieces, piece);
	}
	return 0;
}

static int join(struct pieces *pieces, struct piece *piece, struct slice data, size_t piece_max)
{
	size_t size = piece->data.size + data.size;
	struct slice joined = piece->data;

	if (size > joined.buffer->capacity) {
		if (slice_allocate(&joined, joined.buffer->pool, LESSER(4 * size, piece_max)) < 0)
			return -ENOMEM;
		memcpy(joined.bytes, piece->data.bytes, piece->data.size);
	}
	memcpy(joined.bytes + piece->data.size, data.bytes, data.size);
	joined.size = size;
	count_out(pieces, piece);
	if (joined.buffer != piece->data.buffer)
		slice_release(&piece->data);
	piece->data = joined;
	piece->state = size < piece_max ? PIECE_FILLING : PIECE_QUEUED;
	count_in(pieces, piece);
	return 0;
}

int pieces_add(struct pieces *pieces, struct slice data, uint64_t offset, uint64_t serial,
               size_t piece_max)
{
	struct piece *last, *piece;

	if (cut_out(pieces, offset, data.size, &serial) < 0)
		return -ENOMEM;
	last = TAILQ_LAST(&pieces->list, piece_list);
	if (last && last->state == PIECE_FILLING) {
		if (last->offset + last->data.size == offset &&
		    last->data.size + data.size <= piece_max) {
			last->serial = LESSER(last->serial, serial);
			return join(pieces, last, data, piece_max);
		}
		pieces_set_state(pieces, last, PIECE_QUEUED);
	}
	if (!(piece = malloc(sizeof *piece)))
		return -ENOMEM;
	*piece = (struct piece){.state = data.size < piece_max ? PIECE_FILLING : PIECE_QUEUED,
	                        .offset = offset,
	                        .data = slice_share(data),
	                        .serial = serial};
	TAILQ_INSERT_TAIL(&pieces->list, piece, link);
	count_in(pieces, piece);
	return 0;
}
