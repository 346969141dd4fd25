#include "file.h"

#include "../common/failure.h"
#include "../common/partial_name.h"
#include "../tree/content.h"
#include "check.h"
#include "destination.h"
#include "flush.h"
#include "halt.h"
#include "metadata.h"
#include "partial.h"
#include "pump.h"
#include "resume.h"
#include "settings.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

/* A result that is no errno value. */
enum { START_AGAIN = INT_MIN };

enum way {
	WAY_PARTIAL,
	WAY_RESUMABLE,
	WAY_NEW_IN_PLACE,
	WAY_OVERWRITE,
	WAY_STREAM,
};

struct transfer {
	struct pump pump;
	enum way way;
	const char *name; /* of the copy while it is written */
	char partial[PARTIAL_NAME_MAX];
	bool opened;
	bool is_unflushed;
	struct tree_node *node; /* of the copy, which it outlives */
	uint64_t start;
};

static int open_source(struct pump *pump)
{
	struct task *task = pump->task;
	struct tree *tree = task->from.tree;

	pump->side = AT_SOURCE;
	if (!task->from.node)
		pump->from = tree_local_stream(STDIN_FILENO, &pump->error);
	else
		pump->from = tree->open(place_of(tree, task->from.node),
		                        CONTENT_READ | (task->source->stream ? TREE_STREAM : 0), 0,
		                        &pump->error);
	if (!pump->from)
		return -pump->error.code;
	/* The copy gets the attributes that go with these bytes, but not the time of this read. */
	if (!task->source->stream) {
		if (task->from.attrs.mode != pump->from->attrs.mode &&
		    metadata_reread_acl(task, &pump->error) < 0)
			return -pump->error.code;
		task->from.attrs.mode = pump->from->attrs.mode;
		task->from.attrs.uid = pump->from->attrs.uid;
		task->from.attrs.gid = pump->from->attrs.gid;
		task->from.attrs.mtime = pump->from->attrs.mtime;
	}
	return 0;
}

bool file_may_overwrite(const struct task *task)
{
	return settings.in_place && task->from.attrs.type == NFSC_TYPE_FILE &&
	       task->old.attrs.type == NFSC_TYPE_FILE && !destination.stream;
}

int file_try_overwriting(const struct task *task)
{
	nfsc_error error;
	struct tree_file *file =
		destination.tree->open(task_place(task), NFSC_WRITE | NFSC_NOFOLLOW, 0, &error);

	if (!file)
		return outcome_fail_task(task, AT_DEST, &error);
	destination.tree->abandon(file);
	return 1;
}

static enum way choose_way(const struct pump *pump, bool overwrites)
{
	uint32_t old_type = pump->task->old.attrs.type;

	if (destination.stream)
		return WAY_STREAM;
	if (settings.in_place && !old_type)
		return WAY_NEW_IN_PLACE;
	if (overwrites)
		return WAY_OVERWRITE;
	return resume_applies(pump) ? WAY_RESUMABLE : WAY_PARTIAL;
}

static struct tree_file *open_stream(nfsc_error *error)
{
	if (operand_is_stream(&destination.operand))
		return tree_local_stream(STDOUT_FILENO, error);
	return destination.tree->open(destination.operand.place,
	                              NFSC_WRITE | NFSC_TRUNCATE | TREE_STREAM, 0, error);
}

static int open_copy(struct transfer *transfer)
{
	static const uint32_t flags[] = {[WAY_PARTIAL] = NFSC_CREATE | NFSC_UNIQUE,
	                                 [WAY_NEW_IN_PLACE] = NFSC_CREATE | NFSC_EXCLUSIVE,
	                                 [WAY_OVERWRITE] = 0};
	struct pump *pump = &transfer->pump;
	enum way way = transfer->way;
	int result = 0;

	pump->side = AT_DEST;
	transfer->name = way <= WAY_RESUMABLE ? transfer->partial : pump->task->name;
	if (way <= WAY_RESUMABLE && metadata_prepare_replacing(pump->task, &pump->error) < 0)
		return -pump->error.code;
	if (way == WAY_STREAM)
		pump->to = open_stream(&pump->error);
	else if (way == WAY_RESUMABLE)
		result = resume_open(pump, transfer->partial);
	else if (way != WAY_PARTIAL || partial_name_pick(transfer->partial, &pump->error) == 0)
		pump->to = destination.tree->open(partial_place(pump->task, transfer->name),
		                                  NFSC_WRITE | NFSC_NOFOLLOW | flags[way] |
		                                          (settings.fsync ? TREE_WRITE_BACK : 0),
		                                  metadata_first_mode(pump->task), &pump->error);
	if (!pump->to && way <= WAY_RESUMABLE && pump->error.code == EACCES &&
	    pump->task->old.attrs.type == NFSC_TYPE_FILE)
		failure_hint(&pump->error, "--inplace needs no right to write to the folder");
	transfer->opened = pump->to != NULL;
	transfer->start = pump->offset;
	if (!pump->to || result < 0)
		return -pump->error.code;
	if (way != WAY_STREAM &&
	    metadata_guard_file(pump->task, pump->to, way != WAY_OVERWRITE, &pump->error) < 0)
		return -pump->error.code;
	return way == WAY_OVERWRITE ? pump_overwrite(pump) : 0;
}

/* Bytes from an earlier run were not hashed, so for them any change counts. */
static int check_source(struct transfer *transfer)
{
	struct pump *pump = &transfer->pump;

	pump->side = AT_SOURCE;
	if (metadata_finish_reading(pump->task, &pump->error) < 0)
		return -pump->error.code;
	if (pump->reading.start > 0 &&
	    pump->from->tree->check_unchanged(pump->from, &pump->error) < 0)
		return -pump->error.code;
	return reading_confirm(&pump->reading,
	                       settings.verify ? SECOND_READING_ALWAYS : SECOND_READING_IF_NEEDED,
	                       &pump->error);
}

static int move_bytes(struct transfer *transfer)
{
	struct pump *pump = &transfer->pump;
	bool resumable = transfer->way == WAY_RESUMABLE;
	uint64_t recorded = pump->offset;
	int result =
		reading_begin(&pump->reading, pump->from, pump->offset, UINT64_MAX, &pump->error);

	while (result >= 0 && (result = pump_run(pump, resumable ? RESUME_STEP : INT64_MAX)) > 0) {
		if (resumable && pump->offset - recorded >= RESUME_STEP) {
			recorded = pump->offset;
			if (resume_record(pump) < 0)
				return -pump->error.code;
		}
	}
	if (result < 0 || check_source(transfer) < 0)
		return -pump->error.code;
	pump->side = AT_DEST;
	/* The signal that halts us may be what ended the input. */
	if (halted())
		return nfsc_error_set(&pump->error, ECANCELED, "cannot copy");
	return pump_fill_out(pump);
}

static bool may_defer_flush(const struct transfer *transfer)
{
	return destination.tree->defer_flush && !transfer->pump.task->stage &&
	       transfer->way != WAY_RESUMABLE && transfer->way != WAY_STREAM;
}

static int close_copy(struct transfer *transfer)
{
	struct pump *pump = &transfer->pump;
	struct tree *tree = destination.tree;
	struct tree_file *to = pump->to;

	pump->side = AT_DEST;
	if (transfer->way == WAY_RESUMABLE && resume_check_ours(pump, transfer->name) < 0)
		return -pump->error.code;
	if (transfer->way != WAY_STREAM &&
	    metadata_apply_to_file(pump->task, to, transfer->way != WAY_OVERWRITE, &pump->error) <
	            0)
		return -pump->error.code;
	transfer->is_unflushed =
		settings.fsync && may_defer_flush(transfer) && tree->defer_flush(to);
	if (settings.fsync && !transfer->is_unflushed && !to->stream &&
	    tree->fsync(to, &pump->error) < 0)
		return -pump->error.code;
	transfer->node = to->node ? tree->ref(to->node) : NULL;
	pump->to = NULL;
	return tree->close(to, &pump->error);
}

static int write_copy(struct transfer *transfer)
{
	struct pump *pump = &transfer->pump;

	if (open_copy(transfer) < 0 || check_begin(pump, transfer->name) < 0 ||
	    move_bytes(transfer) < 0 || check_end(pump, transfer->name) < 0)
		return -pump->error.code;
	return close_copy(transfer);
}

static void close_files(struct transfer *transfer)
{
	struct pump *pump = &transfer->pump;

	if (pump->from)
		pump->from->tree->abandon(pump->from);
	if (pump->to)
		pump->to->tree->abandon(pump->to);
	digest_free(pump->digest);
	reading_end(&pump->reading);
	destination.tree->unref(transfer->node);
}

/* Whether a failure only means that -n has found the name taken. */
static bool is_kept_out(const struct transfer *transfer, int result)
{
	return result == -EEXIST && settings.no_clobber && transfer->way == WAY_NEW_IN_PLACE &&
	       !transfer->opened;
}

/* For -n where there are no hard links: the partial file is copied into a name made exclusively. */
static int publish_by_copying(struct transfer *first)
{
	struct task *task = first->pump.task;
	struct transfer second = {.pump.task = task, .way = WAY_NEW_IN_PLACE};
	struct pump *pump = &second.pump;

	pump->from = destination.tree->open(partial_place(task, first->name), CONTENT_READ, 0,
	                                    &pump->error);

	int result = pump->from ? write_copy(&second) : -pump->error.code;

	close_files(&second);
	if (result < 0 && second.opened)
		partial_discard(task, task->name, true);
	first->pump.error = pump->error;
	return is_kept_out(&second, result) ? -EEXIST : result;
}

static int publish(struct transfer *transfer)
{
	struct task *task = transfer->pump.task;

	nfsc_error *error = &transfer->pump.error;

	if (transfer->way > WAY_RESUMABLE)
		return 1;
	if (transfer->is_unflushed) {
		memcpy(task->partial, transfer->partial, sizeof task->partial);
		return 1;
	}
	if (transfer->way == WAY_RESUMABLE && resume_claim(&transfer->pump, transfer->partial) < 0)
		return -error->code;

	/* By its node, which spares a look-up, unless it has been renamed or closed long ago. */
	struct place copy = transfer->way == WAY_PARTIAL && transfer->node
	                            ? place_of(destination.tree, transfer->node)
	                            : partial_place(task, transfer->partial);

	if (!settings.no_clobber)
		return partial_replace(task, copy, error) < 0 ? -error->code : 1;
	int result = destination.tree->link(copy, task_place(task), error);

	if (result < 0 && result != -EEXIST && result != -ETIMEDOUT && result != -ECANCELED)
		result = publish_by_copying(transfer);
	if (result < 0 && result != -EEXIST)
		return result;
	partial_discard(task, transfer->name, true);
	return result == 0;
}

/* Bytes that are wrong, or that belong to a source that has changed, are not worth keeping. */
static void clean_up(struct transfer *transfer)
{
	struct pump *pump = &transfer->pump;
	int kind = pump->error.kind;
	bool spoilt = kind == NFSC_KIND_MISMATCH || kind == NFSC_KIND_CHANGED ||
	              pump->error.code == ESTALE;

	if (transfer->way == WAY_RESUMABLE && !spoilt) {
		/* After a failed write, the offset says more than is there. */
		if (pump->to && (pump->side != AT_DEST || pump->error.code == ECANCELED))
			resume_record(pump);
		resume_give_back(pump->task, transfer->partial);
		return;
	}
	if (pump->to)
		pump->to->tree->abandon(pump->to);
	pump->to = NULL;
	if (transfer->way == WAY_RESUMABLE)
		resume_forget(pump->task);
	if (transfer->partial[0] || (transfer->way == WAY_NEW_IN_PLACE && transfer->opened))
		partial_discard(pump->task, transfer->name, transfer->opened);
}

/* A stale handle is no reason to start again if another run has put its own file there. */
static int explain_stale(struct transfer *transfer)
{
	struct pump *pump = &transfer->pump;
	nfsc_error stale = pump->error;

	if (transfer->way != WAY_RESUMABLE || pump->side != AT_DEST || !pump->to ||
	    resume_check_ours(pump, transfer->name) != -EBUSY)
		pump->error = stale;
	return -pump->error.code;
}

static bool is_worth_repeating(const struct pump *pump, int result)
{
	return pump->side == AT_DEST && (result == -ESTALE || partial_may_have_moved(&pump->error));
}

/* With `may_repeat`, what new handles cause is not reported: the caller starts again. */
static int attempt(struct transfer *transfer, bool overwrites, bool may_repeat)
{
	struct pump *pump = &transfer->pump;

	if (open_source(pump) < 0)
		return outcome_fail_task(pump->task, AT_SOURCE, &pump->error);
	transfer->way = choose_way(pump, overwrites);
	if (transfer->way == WAY_OVERWRITE && check_in_advance(pump) < 0)
		return outcome_fail_task(pump->task, AT_SOURCE, &pump->error);

	bool needs_care = transfer->way != WAY_STREAM;

	if (needs_care && !halt_defer())
		return -ECANCELED;
	int result = write_copy(transfer) < 0 ? -pump->error.code : publish(transfer);

	if (result == -ESTALE)
		result = explain_stale(transfer);
	if (is_kept_out(transfer, result)) {
		result = 0;
	} else if (result < 0) {
		if (!may_repeat || !is_worth_repeating(pump, result))
			outcome_fail_task(pump->task, pump->side, &pump->error);
		else
			result = START_AGAIN;
		clean_up(transfer);
	} else if (transfer->way == WAY_RESUMABLE) {
		resume_forget(pump->task);
	}
	if (needs_care && !pump->task->partial[0])
		halt_allow();
	return result;
}

int file_copy(struct task *task, bool overwrites, uint64_t *bytes)
{
	int result = START_AGAIN;

	for (int tries = 0; result == START_AGAIN && tries < 2; tries++) {
		struct transfer transfer = {.pump.task = task};

		result = attempt(&transfer, overwrites, tries == 0 && !task->source->stream);
		close_files(&transfer);
		*bytes = transfer.pump.offset - transfer.start;
	}
	return result;
}

int file_publish(struct task *task)
{
	struct transfer transfer = {
		.pump = {.task = task, .side = AT_DEST}, .way = WAY_PARTIAL, .opened = true};
	const nfsc_error *failure = flush_failure();

	transfer.name = memcpy(transfer.partial, task->partial, sizeof task->partial);
	task->partial[0] = '\0';

	int result = failure ? -failure->code : publish(&transfer);

	if (result < 0) {
		outcome_fail_task(task, AT_DEST, failure ? failure : &transfer.pump.error);
		clean_up(&transfer);
	}
	halt_allow();
	return result;
}
