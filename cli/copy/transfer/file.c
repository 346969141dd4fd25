#include "file.h"

#include "../../common/failure.h"
#include "../../common/partial_name.h"
#include "../../tree/content.h"
#include "../core/task.h"
#include "../metadata/metadata.h"
#include "flush.h"
#include "resume.h"
#include "transfer.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* A result that is no errno value. */
enum { START_AGAIN = INT_MIN };
enum { SMALL_FILE_MAX = 64 << 10 };

enum way {
	WAY_PARTIAL,
	WAY_RESUMABLE,
	WAY_NEW_IN_PLACE,
	WAY_OVERWRITE,
	WAY_STREAM,
};

struct attempt {
	struct transfer transfer;
	enum way way;
	const char *name; /* of the copy while it is written */
	char partial[PARTIAL_NAME_MAX];
	bool opened;
	bool is_unflushed;
	struct tree_node *node; /* of the copy, which it outlives */
	uint64_t start;
};

static int open_source(struct transfer *transfer)
{
	struct task *task = transfer->task;
	struct tree *tree = task->from.tree;

	transfer->side = AT_SOURCE;
	if (!task->from.node)
		transfer->from = tree_local_stream(STDIN_FILENO, &transfer->error);
	else
		transfer->from = tree->open(place_of(tree, task->from.node),
		                            CONTENT_READ | (task->source->stream ? TREE_STREAM : 0),
		                            0, &transfer->error);
	if (!transfer->from)
		return -transfer->error.code;
	/* The copy gets the attributes that go with these bytes, but not the time of this read. */
	if (!task->source->stream) {
		if (task->from.attrs.mode != transfer->from->attrs.mode &&
		    metadata_reread_acl(task, &transfer->error) < 0)
			return -transfer->error.code;
		task->from.attrs.mode = transfer->from->attrs.mode;
		task->from.attrs.uid = transfer->from->attrs.uid;
		task->from.attrs.gid = transfer->from->attrs.gid;
		task->from.attrs.mtime = transfer->from->attrs.mtime;
	}
	return 0;
}

bool file_may_overwrite(const struct task *task)
{
	return task->copier->settings.in_place && task->from.attrs.type == NFSC_TYPE_FILE &&
	       task->old.attrs.type == NFSC_TYPE_FILE && !task->copier->dest.stream;
}

int file_try_overwriting(const struct task *task)
{
	nfsc_error error;
	struct tree_file *file = task->copier->dest.tree->open(
		task_place(task), NFSC_WRITE | NFSC_NOFOLLOW, 0, &error);

	if (!file)
		return outcome_fail_task(task, AT_DEST, &error);
	task->copier->dest.tree->abandon(file);
	return PUT_DONE;
}

static enum way choose_way(const struct transfer *transfer, bool overwrites)
{
	uint32_t old_type = transfer->task->old.attrs.type;

	if (transfer->task->copier->dest.stream)
		return WAY_STREAM;
	if (transfer->task->copier->settings.in_place && !old_type)
		return WAY_NEW_IN_PLACE;
	if (overwrites)
		return WAY_OVERWRITE;
	return resume_applies(transfer) ? WAY_RESUMABLE : WAY_PARTIAL;
}

static struct tree_file *open_stream(struct copier *copier, nfsc_error *error)
{
	if (operand_is_stream(&copier->dest.operand))
		return tree_local_stream(STDOUT_FILENO, error);
	return copier->dest.tree->open(copier->dest.operand.place,
	                               NFSC_WRITE | NFSC_TRUNCATE | TREE_STREAM, 0, error);
}

static int open_copy(struct attempt *attempt)
{
	struct copier *copier = attempt->transfer.task->copier;
	static const uint32_t flags[] = {[WAY_PARTIAL] = NFSC_CREATE | NFSC_UNIQUE,
	                                 [WAY_NEW_IN_PLACE] = NFSC_CREATE | NFSC_EXCLUSIVE,
	                                 [WAY_OVERWRITE] = 0};
	struct transfer *transfer = &attempt->transfer;
	enum way way = attempt->way;
	int result = 0;

	transfer->side = AT_DEST;
	attempt->name = way <= WAY_RESUMABLE ? attempt->partial : transfer->task->name;
	if (way <= WAY_RESUMABLE &&
	    metadata_prepare_replacing(transfer->task, &transfer->error) < 0)
		return -transfer->error.code;
	if (way == WAY_STREAM)
		transfer->to = open_stream(copier, &transfer->error);
	else if (way == WAY_RESUMABLE)
		result = resume_open(transfer, attempt->partial);
	else if (way != WAY_PARTIAL || partial_name_pick(attempt->partial, &transfer->error) == 0)
		transfer->to = copier->dest.tree->open(
			partial_place(transfer->task, attempt->name),
			NFSC_WRITE | NFSC_NOFOLLOW | flags[way] |
				(copier->settings.fsync ? TREE_WRITE_BACK : 0),
			metadata_first_mode(transfer->task), &transfer->error);
	if (!transfer->to && way <= WAY_RESUMABLE && transfer->error.code == EACCES &&
	    transfer->task->old.attrs.type == NFSC_TYPE_FILE)
		failure_hint(&transfer->error,
		             "--inplace needs no right to write to the directory");
	attempt->opened = transfer->to != NULL;
	attempt->start = transfer->offset;
	if (!transfer->to || result < 0)
		return -transfer->error.code;
	if (way != WAY_STREAM && metadata_guard_file(transfer->task, transfer->to,
	                                             way != WAY_OVERWRITE, &transfer->error) < 0)
		return -transfer->error.code;
	return way == WAY_OVERWRITE ? transfer_overwrite(transfer) : 0;
}

/* Bytes from an earlier run were not hashed, so for them any change counts. */
static int check_source(struct attempt *attempt)
{
	struct transfer *transfer = &attempt->transfer;

	transfer->side = AT_SOURCE;
	if (metadata_finish_reading(transfer->task, &transfer->error) < 0)
		return -transfer->error.code;
	if (transfer->reading.start > 0 &&
	    transfer->from->tree->check_unchanged(transfer->from, &transfer->error) < 0)
		return -transfer->error.code;
	return reading_confirm(&transfer->reading,
	                       attempt->transfer.task->copier->settings.verify
	                               ? SECOND_READING_ALWAYS
	                               : SECOND_READING_IF_NEEDED,
	                       &transfer->error);
}

static int move_bytes(struct attempt *attempt)
{
	struct transfer *transfer = &attempt->transfer;
	bool resumable = attempt->way == WAY_RESUMABLE;
	uint64_t recorded = transfer->offset;
	int result = reading_begin(&transfer->reading, transfer->from, transfer->offset, UINT64_MAX,
	                           &transfer->error);

	transfer_offer_original(transfer);
	while (result >= 0 &&
	       (result = transfer_run(transfer, resumable ? RESUME_STEP : INT64_MAX)) ==
	               TRANSFER_MORE) {
		if (resumable && transfer->offset - recorded >= RESUME_STEP) {
			recorded = transfer->offset;
			if (resume_record(transfer) < 0)
				return -transfer->error.code;
		}
	}
	if (result < 0 || check_source(attempt) < 0)
		return -transfer->error.code;
	transfer->side = AT_DEST;
	/* The signal that stops the copy may be what ended the input. */
	if (copier_is_stopped(attempt->transfer.task->copier))
		return nfsc_error_set(&transfer->error, ECANCELED, "cannot copy");
	return transfer_set_size(transfer);
}

static int fill_copy(struct attempt *attempt)
{
	struct transfer *transfer = &attempt->transfer;
	bool is_new = attempt->way == WAY_PARTIAL || attempt->way == WAY_NEW_IN_PLACE;
	int result = is_new ? transfer_on_server(transfer) : TRANSFER_MORE;

	if (result != TRANSFER_ENDED)
		return result < 0 ? result : move_bytes(attempt);
	transfer->side = AT_SOURCE;
	return metadata_finish_reading(transfer->task, &transfer->error);
}

static bool may_defer_flush(const struct attempt *attempt)
{
	return attempt->transfer.task->copier->dest.tree->defer_flush &&
	       !attempt->transfer.task->stage && attempt->way != WAY_RESUMABLE &&
	       attempt->way != WAY_STREAM;
}

static int close_copy(struct attempt *attempt)
{
	struct copier *copier = attempt->transfer.task->copier;
	struct transfer *transfer = &attempt->transfer;
	struct tree *tree = copier->dest.tree;
	struct tree_file *to = transfer->to;

	transfer->side = AT_DEST;
	if (attempt->way == WAY_RESUMABLE && resume_check_ours(transfer, attempt->name) < 0)
		return -transfer->error.code;
	if (attempt->way != WAY_STREAM &&
	    metadata_apply_to_file(transfer->task, to, attempt->way != WAY_OVERWRITE,
	                           &transfer->error) < 0)
		return -transfer->error.code;
	attempt->is_unflushed =
		copier->settings.fsync && may_defer_flush(attempt) && tree->defer_flush(to);
	if (copier->settings.fsync && !attempt->is_unflushed && !to->stream &&
	    tree->fsync(to, &transfer->error) < 0)
		return -transfer->error.code;
	attempt->node = to->node ? tree->ref(to->node) : NULL;
	transfer->to = NULL;
	return tree->close(to, &transfer->error);
}

static int write_copy(struct attempt *attempt)
{
	struct transfer *transfer = &attempt->transfer;

	if (open_copy(attempt) < 0 || check_begin(transfer, attempt->name) < 0 ||
	    fill_copy(attempt) < 0 || check_end(transfer, attempt->name) < 0)
		return -transfer->error.code;
	return close_copy(attempt);
}

static void close_files(struct attempt *attempt)
{
	struct transfer *transfer = &attempt->transfer;

	if (transfer->from)
		transfer->from->tree->abandon(transfer->from);
	if (transfer->to)
		transfer->to->tree->abandon(transfer->to);
	digest_free(transfer->digest);
	reading_end(&transfer->reading);
	attempt->transfer.task->copier->dest.tree->unref(attempt->node);
}

/* Whether a failure only means that -n has found the name taken. */
static bool is_kept_out(const struct attempt *attempt, int result)
{
	return result == -EEXIST && attempt->transfer.task->copier->settings.no_clobber &&
	       attempt->way == WAY_NEW_IN_PLACE && !attempt->opened;
}

/* For -n where there are no hard links: the partial file is copied into a name made exclusively. */
static int publish_by_copying(struct attempt *first)
{
	struct task *task = first->transfer.task;
	struct attempt second = {.transfer.task = task, .way = WAY_NEW_IN_PLACE};
	struct transfer *transfer = &second.transfer;

	transfer->from = first->transfer.task->copier->dest.tree->open(
		partial_place(task, first->name), CONTENT_READ, 0, &transfer->error);

	int result = transfer->from ? write_copy(&second) : -transfer->error.code;

	close_files(&second);
	if (result < 0 && second.opened)
		partial_discard(task, task->name, true);
	first->transfer.error = transfer->error;
	return is_kept_out(&second, result) ? -EEXIST : result;
}

static int publish(struct attempt *attempt)
{
	struct copier *copier = attempt->transfer.task->copier;
	struct task *task = attempt->transfer.task;

	nfsc_error *error = &attempt->transfer.error;

	if (attempt->way > WAY_RESUMABLE)
		return PUT_DONE;
	if (attempt->is_unflushed) {
		memcpy(task->partial, attempt->partial, sizeof task->partial);
		return PUT_DONE;
	}
	if (attempt->way == WAY_RESUMABLE && resume_claim(&attempt->transfer, attempt->partial) < 0)
		return -error->code;

	/* By its node, which spares a look-up, unless it has been renamed or closed long ago. */
	struct place copy = attempt->way == WAY_PARTIAL && attempt->node
	                            ? place_of(copier->dest.tree, attempt->node)
	                            : partial_place(task, attempt->partial);

	if (!copier->settings.no_clobber)
		return partial_replace(task, copy, error) < 0 ? -error->code : PUT_DONE;
	int result = copier->dest.tree->link(copy, task_place(task), error);

	if (result < 0 && result != -EEXIST && result != -ETIMEDOUT && result != -ECANCELED)
		result = publish_by_copying(attempt);
	if (result < 0 && result != -EEXIST)
		return result;
	partial_discard(task, attempt->name, true);
	return result == 0 ? PUT_DONE : PUT_NOTHING;
}

/* Bytes that are wrong, or that belong to a source that has changed, are not worth keeping. */
static void clean_up(struct attempt *attempt)
{
	struct transfer *transfer = &attempt->transfer;
	int kind = transfer->error.kind;
	bool spoilt = kind == NFSC_KIND_MISMATCH || kind == NFSC_KIND_CHANGED ||
	              transfer->error.code == ESTALE;

	if (attempt->way == WAY_RESUMABLE && !spoilt) {
		/* After a failed write, the offset says more than is there. */
		if (transfer->to &&
		    (transfer->side != AT_DEST || transfer->error.code == ECANCELED))
			resume_record(transfer);
		resume_give_back(transfer->task, attempt->partial);
		return;
	}
	if (transfer->to)
		transfer->to->tree->abandon(transfer->to);
	transfer->to = NULL;
	if (attempt->way == WAY_RESUMABLE)
		resume_forget(transfer->task);
	if (attempt->partial[0] || (attempt->way == WAY_NEW_IN_PLACE && attempt->opened))
		partial_discard(transfer->task, attempt->name, attempt->opened);
}

/* A stale handle is no reason to start again if another run has put its own file there. */
static int explain_stale(struct attempt *attempt)
{
	struct transfer *transfer = &attempt->transfer;
	nfsc_error stale = transfer->error;

	if (attempt->way != WAY_RESUMABLE || transfer->side != AT_DEST || !transfer->to ||
	    resume_check_ours(transfer, attempt->name) != -EBUSY)
		transfer->error = stale;
	return -transfer->error.code;
}

static bool is_worth_repeating(const struct transfer *transfer, int result)
{
	return transfer->side == AT_DEST &&
	       (result == -ESTALE || partial_may_have_moved(&transfer->error));
}

/* With `may_repeat`, what new handles cause is not reported: the caller starts again. */
static int try_once(struct attempt *attempt, bool overwrites, bool may_repeat)
{
	struct transfer *transfer = &attempt->transfer;

	if (open_source(transfer) < 0)
		return outcome_fail_task(transfer->task, AT_SOURCE, &transfer->error);
	attempt->way = choose_way(transfer, overwrites);
	if (attempt->way == WAY_OVERWRITE && check_in_advance(transfer) < 0)
		return outcome_fail_task(transfer->task, AT_SOURCE, &transfer->error);

	bool needs_care = attempt->way != WAY_STREAM;

	if (needs_care && !copier_defer_exit(attempt->transfer.task->copier))
		return -ECANCELED;
	int result = write_copy(attempt) < 0 ? -transfer->error.code : publish(attempt);

	if (result == -ESTALE)
		result = explain_stale(attempt);
	if (is_kept_out(attempt, result)) {
		result = PUT_NOTHING;
	} else if (result < 0) {
		if (!may_repeat || !is_worth_repeating(transfer, result))
			outcome_fail_task(transfer->task, transfer->side, &transfer->error);
		else
			result = START_AGAIN;
		clean_up(attempt);
	} else if (attempt->way == WAY_RESUMABLE) {
		resume_forget(transfer->task);
	}
	if (needs_care && !transfer->task->partial[0])
		copier_allow_exit(attempt->transfer.task->copier);
	return result;
}

int file_copy(struct task *task, bool overwrites, uint64_t *bytes)
{
	bool is_large = task->from.attrs.size > SMALL_FILE_MAX;
	int result = START_AGAIN;

	/* It fails only for a signal. */
	while (is_large && sem_wait(&task->copier->large_files) < 0)
		continue;
	for (int tries = 0; result == START_AGAIN && tries < 2; tries++) {
		struct attempt attempt = {.transfer.task = task};

		result = try_once(&attempt, overwrites, tries == 0 && !task->source->stream);
		close_files(&attempt);
		*bytes = attempt.transfer.offset - attempt.start;
	}
	if (is_large)
		sem_post(&task->copier->large_files);
	return result;
}

int file_publish(struct task *task)
{
	struct attempt attempt = {
		.transfer = {.task = task, .side = AT_DEST}, .way = WAY_PARTIAL, .opened = true};
	const nfsc_error *failure = flush_failure(task->copier);

	attempt.name = memcpy(attempt.partial, task->partial, sizeof task->partial);
	task->partial[0] = '\0';

	int result = failure ? -failure->code : publish(&attempt);

	if (result < 0) {
		outcome_fail_task(task, AT_DEST, failure ? failure : &attempt.transfer.error);
		clean_up(&attempt);
	}
	copier_allow_exit(task->copier);
	return result;
}
