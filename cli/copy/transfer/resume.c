#include "resume.h"

#include "../../common/attrs.h"
#include "../../common/failure.h"
#include "../../tree/content.h"
#include "../metadata/metadata.h"
#include "base/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { STATE_MAX = 512, WORTH_RESUMING = 256 * 1024 };

#define STORED "\nstored "
#define RUN "\nrun "

struct state {
	char text[STATE_MAX];
	size_t length;
	uint32_t owner;
};

/* Any file is looked at if an earlier run may have left something, which must then go. */
bool resume_applies(const struct transfer *transfer)
{
	const struct directory *dir = transfer->task->dir;

	return transfer->task->copier->settings.resume && !transfer->from->stream &&
	       !transfer->task->stage &&
	       (transfer->from->attrs.size > WORTH_RESUMING || !dir->listed ||
	        dir->listing.has_partials);
}

static struct place place_for(const struct task *task, const char *suffix,
                              char name[PARTIAL_NAME_MAX])
{
	snprintf(name, PARTIAL_NAME_MAX, PARTIAL_PREFIX "%016" PRIx64 ".%s", hash_text(task->name),
	         suffix);
	return partial_place(task, name);
}

/*
 * Version 1, which every later release must still read. Its length does not depend on `stored`, so
 * that it can be overwritten in place.
 */
static void format_state(const struct transfer *transfer, uint64_t stored, uint64_t run,
                         char text[STATE_MAX])
{
	const struct tree_file *from = transfer->from;
	const char *path = from->tree->client ? nfsc_node_path((const nfsc_node *)from->node) : "";
	int length = snprintf(text, STATE_MAX,
	                      "nfscp-resume 1\nsource %016" PRIx64 " %" PRIu64 " %" PRIu64
	                      " %" PRId64 ".%09" PRId64 " %" PRId64 ".%09" PRId64
	                      "\npartial %" PRIu64 STORED "%020" PRIu64 RUN "%016" PRIx64 "\n",
	                      hash_text(path), from->attrs.fileid, from->attrs.size,
	                      from->attrs.mtime.seconds, from->attrs.mtime.nanoseconds,
	                      from->attrs.ctime.seconds, from->attrs.ctime.nanoseconds,
	                      transfer->to->attrs.fileid, stored, run);

	snprintf(text + length, STATE_MAX - (size_t)length, "check %016" PRIx64 "\n",
	         hash_text(text));
}

/* 0 if it is missing. */
static uint64_t number_after(const char *label, int base, const struct state *state)
{
	const char *field = strstr(state->text, label);

	return field ? strtoull(field + strlen(label), NULL, base) : 0;
}

static int take_state(void *context, const void *bytes, size_t size)
{
	struct state *state = context;

	if (size >= STATE_MAX - state->length)
		return -EFBIG;
	memcpy(state->text + state->length, bytes, size);
	state->length += size;
	return 0;
}

static int read_state(const struct task *task, struct state *state, nfsc_error *error)
{
	char name[PARTIAL_NAME_MAX];
	struct tree_file *file = task->copier->dest.tree->open(place_for(task, "state", name),
	                                                       CONTENT_READ, 0, error);

	if (!file)
		return -error->code;
	state->owner = file->attrs.uid;
	return content_drain(file, take_state, state, error);
}

static int taken_over(nfsc_error *error)
{
	return FAIL_AS(error, NFSC_KIND_FAILED, EBUSY,
	               "cannot finish: another run is writing the same file");
}

static int explain_absence(nfsc_error *error)
{
	return error->code == ENOENT ? taken_over(error) : -error->code;
}

/* A later run removes the state before it cuts off, or replaces, what this one wrote. */
static int check_state_ours(struct transfer *transfer)
{
	struct state state = {0};

	if (read_state(transfer->task, &state, &transfer->error) < 0)
		return explain_absence(&transfer->error);
	return number_after(RUN, 16, &state) == transfer->run ? 0 : taken_over(&transfer->error);
}

/* With `flags` to create it. Gives its owner. */
static int write_state(struct transfer *transfer, uint32_t flags, uint32_t *owner)
{
	struct tree *tree = transfer->task->copier->dest.tree;
	char name[PARTIAL_NAME_MAX];
	char text[STATE_MAX];
	struct tree_file *file =
		tree->open(place_for(transfer->task, "state", name),
	                   NFSC_WRITE | NFSC_NOFOLLOW | flags, 0600, &transfer->error);

	if (!file)
		return -transfer->error.code;
	*owner = file->attrs.uid;
	format_state(transfer, transfer->offset, transfer->run, text);
	/* Checked after the opening, so that the write cannot reach a newer run's state. */
	if ((flags & NFSC_CREATE || check_state_ours(transfer) == 0) &&
	    tree->write(file, text, strlen(text), 0, &transfer->error) == 0)
		return tree->close(file, &transfer->error);
	tree->abandon(file);
	return -transfer->error.code;
}

static int remove_if_there(struct place place, nfsc_error *error)
{
	int result = place.tree->unlink(place, error);

	return result == -ENOENT ? 0 : result;
}

static int remove_state(struct transfer *transfer)
{
	char name[PARTIAL_NAME_MAX];

	return remove_if_there(place_for(transfer->task, "state", name), &transfer->error);
}

static int renew_state(struct transfer *transfer, uint32_t *owner)
{
	int result = remove_state(transfer);

	return result < 0 ? result : write_state(transfer, NFSC_CREATE | NFSC_EXCLUSIVE, owner);
}

/* A state counts only if it is the very text that a run on these files would have written. */
static uint64_t stored_bytes(const struct transfer *transfer, const struct state *state)
{
	uint64_t stored = number_after(STORED, 10, state);
	char expected[STATE_MAX];

	format_state(transfer, stored, number_after(RUN, 16, state), expected);
	if (state->length != strlen(expected) || strcmp(state->text, expected) != 0 ||
	    transfer->to->attrs.size < stored || transfer->to->attrs.nlink > 1)
		return 0;
	return stored;
}

enum reopened { REOPENED_NOTHING, REOPENED_PARTIAL };

/*
 * Returns an enum reopened. Files that somebody else has put there are told
 * by their owner, which is not that of the state that we write.
 */
static int reopen(struct transfer *transfer, struct place partial)
{
	struct state state = {0};
	uint32_t owner = 0;

	if (read_state(transfer->task, &state, &transfer->error) < 0)
		return -transfer->error.code;
	transfer->to = partial.tree->open(partial, NFSC_WRITE | NFSC_NOFOLLOW, 0, &transfer->error);
	if (!transfer->to)
		return -transfer->error.code;
	transfer->offset = stored_bytes(transfer, &state);
	if (transfer->offset == 0 || state.owner != transfer->to->attrs.uid)
		return REOPENED_NOTHING;
	if (renew_state(transfer, &owner) < 0)
		return -transfer->error.code;
	if (owner != state.owner)
		return REOPENED_NOTHING;
	/* An earlier run may have claimed it since it was opened. */
	if (resume_check_ours(transfer, partial.name) < 0)
		return -transfer->error.code;
	/* What lies past it is not known to be right, and a hole would leave it there. */
	transfer->ends_in_hole = true;
	return transfer_set_size(transfer) < 0 ? -transfer->error.code : REOPENED_PARTIAL;
}

int resume_open(struct transfer *transfer, char name[PARTIAL_NAME_MAX])
{
	struct place partial = place_for(transfer->task, "part", name);
	uint32_t owner;

	if (getentropy(&transfer->run, sizeof transfer->run) < 0)
		return nfsc_error_set(&transfer->error, errno, "cannot pick a number for this run");
	int result = reopen(transfer, partial);

	if (result == REOPENED_PARTIAL)
		return 0;
	if (transfer->to)
		partial.tree->abandon(transfer->to);
	transfer->to = NULL;
	transfer->offset = 0;
	/* An outage is no reason to throw away what is there. */
	if (result == -ECANCELED || (result < 0 && transfer->error.kind == NFSC_KIND_UNREACHABLE) ||
	    remove_state(transfer) < 0 || remove_if_there(partial, &transfer->error) < 0)
		return -transfer->error.code;
	transfer->to = partial.tree->open(partial, NFSC_WRITE | NFSC_CREATE | NFSC_EXCLUSIVE,
	                                  metadata_first_mode(transfer->task), &transfer->error);
	return transfer->to ? renew_state(transfer, &owner) : -transfer->error.code;
}

int resume_record(struct transfer *transfer)
{
	uint32_t owner;

	transfer->side = AT_DEST;
	if (transfer_set_size(transfer) < 0 ||
	    transfer->task->copier->dest.tree->fsync(transfer->to, &transfer->error) < 0)
		return -transfer->error.code;
	return write_state(transfer, 0, &owner);
}

int resume_check_ours(struct transfer *transfer, const char *name)
{
	struct tree *tree = transfer->task->copier->dest.tree;
	nfsc_attrs there;
	struct tree_node *node = tree->lookup(partial_place(transfer->task, name), NFSC_NOFOLLOW,
	                                      &there, &transfer->error);

	if (!node)
		return explain_absence(&transfer->error);
	tree->unref(node);
	return !fileids_differ(&there, &transfer->to->attrs) ? check_state_ours(transfer)
	                                                     : taken_over(&transfer->error);
}

int resume_claim(struct transfer *transfer, char name[PARTIAL_NAME_MAX])
{
	char own[PARTIAL_NAME_MAX];

	if (partial_name_pick(own, &transfer->error) < 0)
		return -transfer->error.code;
	if (transfer->task->copier->dest.tree->rename(partial_place(transfer->task, name),
	                                              partial_place(transfer->task, own),
	                                              &transfer->error) < 0 &&
	    !partial_may_have_moved(&transfer->error))
		return explain_absence(&transfer->error);
	memcpy(name, own, sizeof own);
	return check_state_ours(transfer);
}

/* By a link, since a rename could replace a later run's file. */
void resume_give_back(const struct task *task, const char *name)
{
	char shared[PARTIAL_NAME_MAX];
	struct place partial = place_for(task, "part", shared);
	nfsc_error ignored;

	if (strcmp(name, shared) == 0)
		return;
	task->copier->dest.tree->link(partial_place(task, name), partial, &ignored);
	partial_discard(task, name, true);
}

void resume_forget(const struct task *task)
{
	char name[PARTIAL_NAME_MAX];

	place_for(task, "state", name);
	partial_discard(task, name, true);
}
