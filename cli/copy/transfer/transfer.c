#include "transfer.h"

#include "../../common/times.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>

enum { HOLE_SIZE = 4096, STEPS_A_SECOND = 16, NAP_MS = 50 };
/* A smaller file is read and written in no more round trips. */
enum { SERVER_COPY_MIN = 1 << 20 };
/* The library has the memory to keep all of a smaller file. */
enum { ORIGINAL_MIN = 32 << 20 };

/* A failure in a callback is the real one, not what the call around it makes of it. */
struct step {
	struct transfer *transfer;
	bool sparse;
	bool failed;
};

static size_t step_size(struct copier *copier, size_t size)
{
	uint64_t most = copier->settings.rate / STEPS_A_SECOND + 1;

	return copier->settings.rate && most < size ? (size_t)most : size;
}

/* All files share one schedule. Time that went unused is made up for, but only one step of it. */
static void keep_to_rate(struct copier *copier, size_t size)
{
	double now = stopwatch();

	pthread_mutex_lock(&copier->rate.lock);
	if (copier->rate.booked_until < now - 1.0 / STEPS_A_SECOND)
		copier->rate.booked_until = now;
	copier->rate.booked_until += (double)size / (double)copier->settings.rate;

	double due = copier->rate.booked_until;

	pthread_mutex_unlock(&copier->rate.lock);
	while (!copier_is_stopped(copier) && (now = stopwatch()) < due)
		poll(NULL, 0, (due - now) * 1000 < NAP_MS ? (int)((due - now) * 1000) + 1 : NAP_MS);
}

static void advance(struct transfer *transfer, uint64_t size)
{
	transfer->offset += size;
	transfer->task->moved += size;
	transfer->task->copier->progress.bytes_done += size;
}

static int fail(struct step *step, enum side side)
{
	step->failed = true;
	step->transfer->side = side;
	return -step->transfer->error.code;
}

/* Every byte comes through here, just before it is written. */
static int admit(struct step *step, const void *bytes, size_t size)
{
	struct copier *copier = step->transfer->task->copier;
	struct transfer *transfer = step->transfer;

	if (copier->settings.rate)
		keep_to_rate(copier, size);
	if (copier_is_stopped(copier))
		nfsc_error_set(&transfer->error, ECANCELED, "cannot copy");
	else if (transfer->digest && digest_add(transfer->digest, bytes, size) < 0)
		nfsc_error_set(&transfer->error, EIO, "cannot compute the digest");
	else
		return 0;
	return fail(step, AT_DEST);
}

/* The length of the run of blocks at the start that are all zeros, or all not. */
static size_t run_length(const char *bytes, size_t size, uint64_t offset, bool *zeros)
{
	size_t length = 0;

	while (length < size) {
		const char *block = bytes + length;
		size_t count = HOLE_SIZE - (size_t)((offset + length) % HOLE_SIZE);

		if (count > size - length)
			count = size - length;
		bool empty = !block[0] && memcmp(block, block + 1, count - 1) == 0;

		if (length > 0 && empty != *zeros)
			break;
		*zeros = empty;
		length += count;
	}
	return length;
}

static int sink(void *context, const void *bytes, size_t size)
{
	struct step *step = context;
	struct transfer *transfer = step->transfer;

	for (const char *next = bytes, *end = next + size; next < end; next += size) {
		bool hole = false;

		size = step_size(step->transfer->task->copier, (size_t)(end - next));
		if (step->sparse)
			size = run_length(next, size, transfer->offset, &hole);
		if (admit(step, next, size) < 0)
			return -transfer->error.code;
		if (!hole && transfer->to->tree->write(transfer->to, next, size, transfer->offset,
		                                       &transfer->error) < 0)
			return fail(step, AT_DEST);
		transfer->ends_in_hole = hole;
		advance(transfer, size);
	}
	return 0;
}

static int64_t source(void *context, void *buffer, size_t size)
{
	struct step *step = context;
	struct transfer *transfer = step->transfer;
	int64_t count =
		reading_into(&transfer->reading, buffer,
	                     step_size(step->transfer->task->copier, size), &transfer->error);

	if (count < 0)
		return fail(step, AT_SOURCE);
	if (admit(step, buffer, (size_t)count) < 0)
		return -transfer->error.code;
	advance(transfer, (uint64_t)count);
	return count;
}

bool transfer_makes_holes(const struct transfer *transfer)
{
	const nfsc_attrs *attrs = &transfer->from->attrs;

	if (transfer->to->stream || transfer->task->copier->settings.sparse != SPARSE_AUTO)
		return !transfer->to->stream &&
		       transfer->task->copier->settings.sparse == SPARSE_ALWAYS;
	return !transfer->from->stream && attrs->size > HOLE_SIZE && attrs->used < attrs->size;
}

/* Bytes are read again on the word of the source's times. Without this, a copy is only slower. */
void transfer_offer_original(struct transfer *transfer)
{
	struct tree_file *from = transfer->from;

	if (!from->tree->client && !from->stream && transfer->to->tree->client &&
	    from->attrs.size >= ORIGINAL_MIN &&
	    !reading_times_can_hide_change(&from->attrs, from->opened_at))
		nfsc_file_set_original(tree_remote_file(transfer->to), tree_local_descriptor(from),
		                       NULL);
}

/* Passes over a hole that the source knows of, and returns how much data follows. */
static uint64_t skip_hole(struct transfer *transfer)
{
	if (transfer->digest && !digest_is_sparse(transfer->digest))
		return UINT64_MAX;

	uint64_t length = reading_skip_hole(&transfer->reading);

	transfer->ends_in_hole |= transfer->reading.offset > transfer->offset;
	advance(transfer, transfer->reading.offset - transfer->offset);
	return length;
}

int transfer_run(struct transfer *transfer, uint64_t size)
{
	struct step step = {.transfer = transfer,
	                    .sparse = transfer_makes_holes(transfer) && transfer->old_size == 0};
	struct tree *from = transfer->from->tree;
	struct tree *to = transfer->to->tree;
	bool pulls = !step.sparse && from->read && to->write_from;
	uint64_t data = step.sparse ? skip_hole(transfer) : UINT64_MAX;
	nfsc_error error;

	if (transfer->digest && digest_skip_to(transfer->digest, transfer->offset) < 0)
		return nfsc_error_set(&transfer->error, EIO, "cannot compute the digest");
	if (size > data)
		size = data;
	int64_t count =
		pulls ? to->write_from(transfer->to, source, &step, size, transfer->offset, &error)
		      : reading_to(&transfer->reading, sink, &step, size, &error);

	if (count >= 0)
		return (uint64_t)count == size ? TRANSFER_MORE : TRANSFER_ENDED;
	if (!step.failed) {
		transfer->error = error;
		transfer->side = pulls ? AT_DEST : AT_SOURCE;
	}
	return -transfer->error.code;
}

/* The bytes do not pass through here, so only the attributes can show a change to the source. */
static bool suits_server(const struct transfer *transfer)
{
	const struct tree_file *from = transfer->from;
	const struct copier *copier = transfer->task->copier;

	return from->tree->client && from->tree == transfer->to->tree && !transfer->digest &&
	       !copier->settings.rate && from->attrs.size >= SERVER_COPY_MIN &&
	       !transfer_makes_holes(transfer) &&
	       (copier->settings.sparse != SPARSE_NEVER || from->attrs.used >= from->attrs.size) &&
	       !reading_times_can_hide_change(&from->attrs, from->opened_at);
}

/* A size may be an old one from the server's cache, which only a read past it shows. */
static bool is_whole_and_unchanged(struct transfer *transfer)
{
	nfsc_file *from = tree_remote_file(transfer->from);
	char byte;

	return transfer->offset == transfer->from->attrs.size &&
	       nfsc_pread(from, &byte, 1, transfer->offset, &transfer->error) == 0 &&
	       nfsc_check_unchanged(from, &transfer->error) == 0;
}

int transfer_on_server(struct transfer *transfer)
{
	struct task *task = transfer->task;
	uint64_t size = transfer->from->attrs.size;
	int64_t count = 1;

	if (!suits_server(transfer))
		return TRANSFER_MORE;
	transfer->side = AT_DEST;
	transfer->error = (nfsc_error){0};
	while (count > 0 && transfer->offset < size && !copier_is_stopped(task->copier)) {
		count = nfsc_copy_range(tree_remote_file(transfer->from), transfer->offset,
		                        tree_remote_file(transfer->to), transfer->offset,
		                        size - transfer->offset, &transfer->error);
		if (count > 0)
			advance(transfer, (uint64_t)count);
	}
	if (is_whole_and_unchanged(transfer))
		return TRANSFER_ENDED;
	/* A copy that got no answer may still be going on. */
	if (transfer->error.outcome_unknown || transfer->error.code == ETIMEDOUT)
		return -transfer->error.code;
	/* Reading and writing copes with a source that grows, and tells which side is at fault. */
	task->moved -= transfer->offset;
	task->copier->progress.bytes_done -= transfer->offset;
	transfer->old_size = transfer->offset;
	transfer->offset = 0;
	return TRANSFER_MORE;
}

/* Holes need an empty file, but only one that is known to be another may be emptied first. */
int transfer_overwrite(struct transfer *transfer)
{
	struct tree_item from = {.tree = transfer->from->tree,
	                         .node = transfer->from->node,
	                         .attrs = transfer->from->attrs};
	struct tree_item to = {.tree = transfer->to->tree,
	                       .node = transfer->to->node,
	                       .attrs = transfer->to->attrs};

	transfer->old_size = to.attrs.size;
	if (!transfer_makes_holes(transfer) || transfer->from->stream ||
	    identity_judge(&from, &to) != IDENTITY_DIFFERENT)
		return 0;
	return transfer_set_size(transfer);
}

int transfer_set_size(struct transfer *transfer)
{
	nfsc_change change = {.set = NFSC_SET_SIZE, .size = transfer->offset};

	if (!transfer->ends_in_hole && transfer->old_size <= transfer->offset)
		return 0;
	transfer->ends_in_hole = false;
	transfer->old_size = 0;
	transfer->side = AT_DEST;
	return transfer->to->tree->fsetattr(transfer->to, &change, &transfer->error);
}
