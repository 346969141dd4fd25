/* Random writes and answers, against a model that knows each byte of the file. */
#include "unit.h"

#include "file/pieces.h"

#include <string.h>

enum { FILE_SIZE = 600, PIECE_MAX = 64, STEPS = 200, SEEDS = 40 };
/* Past 4 GiB, where an offset of 32 bits would show. */
#define BASE ((UINT64_C(1) << 32) - FILE_SIZE / 2)

struct model {
	unsigned number;
	uint64_t seed, serial;
	size_t position;
	uint8_t newest[FILE_SIZE];
	uint64_t oldest_write[FILE_SIZE]; /* that is not yet stable; 0 if all are */
	bool is_unsent[FILE_SIZE];
	struct buffer_pool pool;
	struct flow flow;
	struct pieces pieces;
};

static void write_bytes(struct model *model, size_t offset, size_t size)
{
	struct slice data;

	model->serial++;
	EXPECT(slice_allocate(&data, &model->pool, size) == 0, "no memory");
	for (size_t i = 0; i < size; i++) {
		model->newest[offset + i] = data.bytes[i] =
			(uint8_t)random_below(&model->seed, 256);
		model->is_unsent[offset + i] = true;
		if (model->oldest_write[offset + i] == 0)
			model->oldest_write[offset + i] = model->serial;
	}
	EXPECT(pieces_add(&model->pieces, data, BASE + offset, model->serial, PIECE_MAX) == 0,
	       "no memory");
	slice_release(&data);
	model->position = offset + size;
}

static void write_somewhere(struct model *model)
{
	size_t size = 1 + random_below(&model->seed, random_below(&model->seed, 2) ? 8 : PIECE_MAX);
	bool follows = random_below(&model->seed, 2) && model->position + size <= FILE_SIZE;

	write_bytes(model, follows ? model->position : random_below(&model->seed, FILE_SIZE - size),
	            size);
}

/* Takes a piece, or its first part, a step towards stable storage. */
static void advance_some_piece(struct model *model)
{
	struct piece *piece = TAILQ_FIRST(&model->pieces.list);
	size_t at, size;

	for (size_t i = random_below(&model->seed, model->pieces.count); i > 0; i--)
		piece = TAILQ_NEXT(piece, link);
	at = (size_t)(piece->offset - BASE);
	size = 1 + random_below(&model->seed, 2 * piece->data.size);
	if (size < piece->data.size)
		EXPECT(pieces_split(&model->pieces, piece, size), "no memory");
	if (piece->state == PIECE_UNSTABLE) {
		memset(model->oldest_write + at, 0, piece->data.size * sizeof(uint64_t));
		pieces_drop(&model->pieces, piece);
	} else {
		memset(model->is_unsent + at, 0, piece->data.size * sizeof(bool));
		pieces_set_state(&model->pieces, piece, PIECE_UNSTABLE);
	}
}

static void check_piece(const struct model *model, const struct piece *piece, bool *covered)
{
	for (size_t i = 0; i < piece->data.size; i++) {
		size_t at = (size_t)(piece->offset - BASE) + i;

		EXPECT(at < FILE_SIZE && !covered[at], "seed %u: pieces overlap", model->number);
		EXPECT(piece->data.bytes[i] == model->newest[at], "seed %u: old bytes",
		       model->number);
		EXPECT(piece->serial <= model->oldest_write[at],
		       "seed %u: a wait would end too soon", model->number);
		EXPECT(model->is_unsent[at] == (piece->state != PIECE_UNSTABLE),
		       "seed %u: the wrong state", model->number);
		covered[at] = true;
	}
}

static void check_all(struct model *model)
{
	size_t count = 0, held = 0, bytes[PIECE_STATES] = {0};
	bool covered[FILE_SIZE] = {false};
	struct piece *piece;

	TAILQ_FOREACH (piece, &model->pieces.list, link) {
		EXPECT(piece->data.size > 0 && piece->data.size <= PIECE_MAX, "seed %u: a bad size",
		       model->number);
		check_piece(model, piece, covered);
		count++;
		held += piece->data.size;
		bytes[piece->state] += piece->data.size;
	}
	for (size_t at = 0; at < FILE_SIZE; at++)
		EXPECT(covered[at] == (model->oldest_write[at] != 0), "seed %u: byte %zu is lost",
		       model->number, at);
	EXPECT(count == model->pieces.count && held <= model->flow.budget.held &&
	               memcmp(bytes, model->pieces.bytes, sizeof bytes) == 0,
	       "seed %u: the totals are wrong", model->number);
}

static void begin(struct model *model, unsigned number)
{
	*model = (struct model){.number = number, .seed = number};
	buffer_pool_init(&model->pool);
	flow_init(&model->flow, MIB);
	pieces_init(&model->pieces, &model->flow);
}

static void end(struct model *model)
{
	struct piece *piece, *next;

	TAILQ_FOREACH_SAFE (piece, &model->pieces.list, link, next)
		pieces_drop(&model->pieces, piece);
	ck_assert_uint_eq(model->flow.budget.held, 0);
	buffer_pool_destroy(&model->pool);
}

START_TEST(pieces_hold_exactly_the_newest_unstable_bytes)
{
	struct model model;

	for (unsigned number = 0; number < SEEDS; number++) {
		begin(&model, number);
		for (size_t step = 0; step < STEPS; step++) {
			if (model.pieces.count > 0 && random_below(&model.seed, 2))
				advance_some_piece(&model);
			else
				write_somewhere(&model);
			check_all(&model);
		}
		end(&model);
	}
}

START_TEST(small_writes_in_a_row_make_full_pieces)
{
	const size_t full = (size_t)3 * PIECE_MAX;
	struct model model;

	begin(&model, 0);
	while (model.position <= full)
		write_bytes(&model, model.position, 4);
	check_all(&model);
	ck_assert_uint_eq(model.pieces.count, 4);
	ck_assert_uint_eq(model.pieces.bytes[PIECE_QUEUED], full);
	ck_assert_uint_eq(model.pieces.bytes[PIECE_FILLING], 4);
	end(&model);
}

void add_pieces_tests(Suite *suite)
{
	UNIT_ADD(suite, pieces_hold_exactly_the_newest_unstable_bytes,
	         small_writes_in_a_row_make_full_pieces);
}
