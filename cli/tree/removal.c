#include "removal.h"

#include "../common/path.h"
#include "base/attrs.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

enum { ROOM = 96 };

void remover_init(struct remover *remover, struct pool *pool,
                  bool (*may_remove)(struct removal *removal), removal_done_fn *done, void *context)
{
	*remover = (struct remover){
		.pool = pool, .may_remove = may_remove, .done = done, .context = context};
	sem_init(&remover->room, 0, ROOM);
}

/* The name may by now be another file's, or turn out to be an export that is one file. */
static int unlink_if_same(struct removal *removal, nfsc_error *error)
{
	const struct boundaries boundaries = {.fsid = removal->parent->fsid};
	struct tree_item found = {.tree = removal->place.tree};
	int result = 0;

	found.node = found.tree->lookup(removal->place, NFSC_NOFOLLOW, &found.attrs, error);
	if (!found.node)
		return -error->code;
	if (boundaries_judge(&boundaries, removal->path, &found) != SPARED_NOT ||
	    fileids_differ(&found.attrs, &(nfsc_attrs){.fileid = removal->fileid}))
		removal_keep(removal);
	else
		result = found.tree->unlink(place_of(found.tree, found.node), error);
	found.tree->unref(found.node);
	return result;
}

static int remove_entry(struct removal *removal, nfsc_error *error)
{
	const struct remover *remover = removal->remover;
	struct place place = removal->place;

	if (!removal->stays && remover->may_remove && !remover->may_remove(removal))
		removal_keep(removal);
	if (removal->stays || remover->pretends)
		return 0;
	if (removal->is_directory)
		return place.tree->rmdir(place, error);
	return *place.name ? unlink_if_same(removal, error) : place.tree->unlink(place, error);
}

/* Goes on upwards, for as long as it has dropped a directory's last hold. */
static void run(struct job *job)
{
	struct removal *removal = (struct removal *)job;

	do {
		struct removal *parent = removal->parent;
		bool owns_node = removal->place.at && !*removal->place.name;
		nfsc_error error;

		removal->remover->done(removal, remove_entry(removal, &error), &error);
		if (owns_node)
			removal->place.tree->unref(removal->place.at);
		if (removal->takes_room)
			sem_post(&removal->remover->room);
		free(removal);
		removal = parent;
	} while (removal && --removal->holds == 0);
}

struct removal *removal_new(struct remover *remover, struct removal *parent, const char *path,
                            const nfsc_attrs *attrs, void *context)
{
	size_t path_size = strlen(path) + 1;
	struct removal *removal = malloc(sizeof *removal + path_size);

	if (!removal)
		return NULL;
	*removal = (struct removal){.job.run = run,
	                            .remover = remover,
	                            .parent = parent,
	                            .fsid = attrs->fsid,
	                            .fileid = attrs->fileid,
	                            .context = context,
	                            .holds = 1,
	                            .is_directory = attrs->type == NFSC_TYPE_DIRECTORY};
	memcpy(removal->path, path, path_size);
	if (parent)
		parent->holds++;
	return removal;
}

void removal_keep(struct removal *removal)
{
	while (removal && !atomic_exchange(&removal->stays, true))
		removal = removal->parent;
}

void removal_release(struct removal *removal)
{
	if (--removal->holds == 0 && pool_submit(removal->remover->pool, &removal->job) < 0)
		run(&removal->job);
}

void removal_start(struct removal *removal)
{
	while (sem_wait(&removal->remover->room) < 0)
		continue;
	removal->takes_room = true;
	removal_release(removal);
}

void removal_cancel(struct removal *removal)
{
	assert(removal->holds == 1 && removal->parent->holds > 1);
	removal_keep(removal);
	removal->parent->holds--;
	free(removal);
}

/* Starts the directories that a depth-first walk has left on its way to `entry`. */
static struct removal *climb(struct removal *open, const struct tree_entry *entry)
{
	while (open->parent && !path_is_below(entry->path, open->path) &&
	       !(entry->event == NFSC_ENTRY_ERROR && strcmp(entry->path, open->path) == 0)) {
		struct removal *left = open;

		open = left->parent;
		removal_start(left);
	}
	return open;
}

/* Returns the directory that the walk is in afterwards, or NULL without memory. */
static struct removal *add_entry(struct removal *open, const struct tree_entry *entry)
{
	struct removal *removal = removal_new(open->remover, open, entry->path, entry->attrs, NULL);

	if (!removal)
		return NULL;
	removal->place = place_of(open->place.tree, open->place.tree->ref(entry->node));
	if (removal->is_directory)
		return removal;
	removal_start(removal);
	return open; /* NOLINT(clang-analyzer-unix.Malloc): run frees it */
}

void removal_walk(struct removal *top, struct tree_walk *walk, nfsc_error *error,
                  bool (*admit)(struct removal *parent, const struct tree_entry *entry),
                  void (*failed)(struct removal *parent, const char *path, const nfsc_error *error))
{
	struct pool *pool = top->remover->pool;
	struct removal *open = top, *next;
	struct tree_entry entry;
	int result = walk ? 0 : -error->code;

	while (walk && result >= 0 && (result = walk->next(walk, &entry, error)) > 0) {
		open = climb(open, &entry);
		if (entry.event == NFSC_ENTRY_ERROR)
			failed(open, entry.path, entry.error);
		if (entry.event != NFSC_ENTRY_FOUND)
			continue;
		if (!admit(open, &entry))
			removal_keep(open);
		else if ((next = add_entry(open, &entry)))
			open = next;
		else
			result = nfsc_error_set(error, ENOMEM, "cannot remove");
	}
	if (walk)
		walk->end(walk);
	if (result < 0)
		failed(top, "", error);
	if (result < 0 && open != top)
		removal_keep(open);
	for (; open; open = next) {
		next = open->parent;
		removal_start(open);
	}
	pool_drain(pool);
}
