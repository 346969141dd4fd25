#include "removal.h"

#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/jobs.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "action.h"
#include "progress.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the race with a program that keeps making files in the tree. */
enum { MAX_PASSES = 8 };

/*
 * One walk over the tree. The context of a removal in it is NULL, or says why that directory could
 * not be listed, which does not matter if it is empty.
 */
struct pass {
	const struct remote *remote;
	const struct boundaries *boundaries;
	struct tree *tree;
	bool force;
	bool last; /* a directory that is not empty is a failure, and causes no other pass */
	atomic_bool refilled; /* there was such a directory */
	atomic_bool failed;
};

/* For a dry run: fails as RMDIR would, if it has more entries than those that would have gone. */
static int check_emptied(const struct removal *directory, nfsc_error *error)
{
	nfsc_walk *names = must(nfsc_walk_new(NFSC_WALK_NAMES_ONLY, NULL));
	nfsc_dir *dir = nfsc_opendir(directory->place.tree->client,
	                             (nfsc_node *)directory->place.at, "", 0, names, error);
	const nfsc_entry *entry;
	int result = dir ? 1 : -error->code;

	for (size_t count = 0; result > 0 && count <= directory->emptied; count++)
		result = nfsc_readdir(dir, &entry, error);
	nfsc_closedir(dir);
	nfsc_walk_free(names);
	return result > 0 ? nfsc_error_set(error, ENOTEMPTY, "cannot remove") : result;
}

/* Tells of an entry that has gone. In a dry run, it first finds out whether it would have. */
static int conclude(struct removal *removal, const struct remote *remote, int result,
                    nfsc_error *error)
{
	struct removal *parent = removal->parent;

	if (result < 0 || removal->stays)
		return result;
	if (removal->remover->pretends && removal->is_directory &&
	    check_emptied(removal, error) < 0)
		return -error->code;
	/* A directory that the filters did not choose may lie between the two. */
	if (parent && !strchr(removal->path + strlen(parent->path) + 1, '/'))
		parent->emptied++;
	progress_count(0);
	action_tell(&(struct action){.verb = "delete", .remote = remote, .below = removal->path});
	return 0;
}

static void name_removed(struct removal *removal, int result, const nfsc_error *failure)
{
	const struct removing *removing = removal->remover->context;
	nfsc_error error = result < 0 ? *failure : (nfsc_error){0};

	result = conclude(removal, removal->context, result, &error);
	if (result < 0 && !(error.kind == NFSC_KIND_NOT_FOUND && removing->force))
		remote_report(removal->context, "", &error);
}

void removing_start(struct removing *removing, bool force)
{
	removing->force = force;
	pool_init(&removing->pool, JOBS_AT_ONCE, 512 * KIB, POOL_QUEUES);
	remover_init(&removing->names, &removing->pool, NULL, name_removed, removing);
	removing->names.pretends = flags_dry_run();
}

void removing_finish(struct removing *removing)
{
	pool_drain(&removing->pool);
	pool_destroy(&removing->pool);
}

static struct removal *new_operand(struct remover *remover, const struct remote *remote,
                                   const struct found *found, void *context)
{
	struct removal *removal = must(removal_new(remover, NULL, "", &found->attrs, context));

	removal->place = place_of(tree_remote(remote->client),
	                          (struct tree_node *)nfsc_node_ref(found->node));
	return removal;
}

void remove_name(struct removing *removing, const struct remote *remote, const struct found *found)
{
	if (found->attrs.type == NFSC_TYPE_DIRECTORY)
		pool_drain(&removing->pool); /* earlier operands may be what empties it */
	removal_start(new_operand(&removing->names, remote, found, (void *)remote));
}

static void fail(struct removal *removal, const char *path, const nfsc_error *error)
{
	struct pass *pass = removal->remover->context;

	remote_report(pass->remote, path, error);
	removal_keep(removal);
	pass->failed = true;
}

static void entry_removed(struct removal *removal, int result, const nfsc_error *failure)
{
	struct pass *pass = removal->remover->context;
	nfsc_error error = result < 0 ? *failure : (nfsc_error){0};

	result = conclude(removal, pass->remote, result, &error);
	bool not_empty = removal->is_directory && (result == -ENOTEMPTY || result == -EEXIST);

	if (removal->context && (not_empty || removal->stays)) {
		fail(removal, removal->path, removal->context);
	} else if (not_empty && (rules_given() || !pass->last)) {
		removal_keep(removal);
		if (!rules_given())
			pass->refilled = true;
	} else if (result < 0 &&
	           (error.kind != NFSC_KIND_NOT_FOUND || !(removal->parent || pass->force))) {
		fail(removal, removal->path, &error);
	}
	free(removal->context);
}

static void take_error(struct removal *directory, const char *path, const nfsc_error *error)
{
	if (!directory->context && error->kind == NFSC_KIND_DENIED &&
	    strcmp(path, directory->path) == 0)
		directory->context = memcpy(must(malloc(sizeof *error)), error, sizeof *error);
	/* If a name that is not found is in truth still there, rmdir will tell. */
	else if (error->kind != NFSC_KIND_NOT_FOUND)
		fail(directory, path, error);
}

static void refuse(struct pass *pass, const char *path, const char *why)
{
	nfsc_error error;

	failure_refuse(&error, "cannot remove", why);
	remote_report(pass->remote, path, &error);
	pass->failed = true;
}

/* The walk's filter. Unlike admit, it also sees the directories that are not chosen. */
static int stay_inside(void *context, const char *path, const nfsc_attrs *attrs)
{
	struct pass *pass = context;
	struct tree_item entry = {.attrs = attrs ? *attrs : (nfsc_attrs){0}};
	enum spared why = boundaries_judge(pass->boundaries, path, &entry);

	if (why != SPARED_EXPORT && why != SPARED_FILE_SYSTEM)
		return rules_filter(attrs);
	refuse(pass, path,
	       why == SPARED_EXPORT ? "another export starts there"
	                            : "another file system starts there");
	return NFSC_REPORT;
}

static void report_open_file(struct pass *pass, const char *path)
{
	static const char why[] = "a client has this file open, although it was removed";
	nfsc_error error;

	if (rules_given()) {
		char *url = must(remote_url(pass->remote, path));

		report_note(url, "not removed: %s", why);
		free(url);
		return;
	}
	FAIL_AS(&error, NFSC_KIND_FAILED, EBUSY, "its directory stays: %s", why);
	failure_hint(&error,
	             "it goes when it is closed; if that client is gone, remove it by name");
	remote_report(pass->remote, path, &error);
	pass->failed = true;
}

/* Reports why an entry stays, unless the filter has. */
static bool admit(struct removal *parent, const struct tree_entry *entry)
{
	struct pass *pass = parent->remover->context;
	struct tree_item item = {
		.tree = parent->place.tree, .node = entry->node, .attrs = *entry->attrs};
	enum spared why = boundaries_judge(pass->boundaries, entry->path, &item);

	if (why == SPARED_BY_NODE) /* the export list may have been out of reach */
		refuse(pass, entry->path, "it is in another export");
	else if (why == SPARED_OPEN_FILE)
		report_open_file(pass, entry->path);
	return why == SPARED_NOT;
}

static void run_pass(struct pass *pass, struct pool *pool, const struct found *found,
                     const nfsc_walk *walk)
{
	struct remover remover;
	nfsc_error error;

	remover_init(&remover, pool, NULL, entry_removed, pass);
	remover.pretends = flags_dry_run();

	struct removal *top = new_operand(&remover, pass->remote, found, NULL);

	top->stays = rules_given();
	removal_walk(top, tree_remote_walk(top->place, walk, &error), &error, admit, take_error);
}

void remove_tree(struct removing *removing, const struct remote *remote, const struct found *found)
{
	const struct rules_top top = remote_top(remote);
	nfsc_walk *walk = rules_new_walk_below(
		NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED | NFSC_WALK_LEAVE, PARTIALS_KEEP, &top, 1);
	struct boundaries boundaries =
		boundaries_find(&(struct tree_item){.tree = tree_remote(remote->client),
	                                            .node = (struct tree_node *)found->node,
	                                            .attrs = found->attrs});
	struct pass pass = {.remote = remote, .boundaries = &boundaries, .force = removing->force};

	nfsc_walk_filter(walk, stay_inside, &pass, NULL);
	/* Earlier operands may lie inside this one. */
	pool_drain(&removing->pool);
	pool_raise_limit(&removing->pool, jobs_for_link(remote->client, JOBS_AT_ONCE));
	for (int number = 1; number == 1 || (pass.refilled && !pass.failed); number++) {
		pass.refilled = false;
		pass.last = number == MAX_PASSES || flags_dry_run();
		run_pass(&pass, &removing->pool, found, walk);
	}
	/* Another pass would repeat the other failures' messages. */
	if (pass.refilled) {
		nfsc_error error;

		nfsc_error_set(&error, ENOTEMPTY, "cannot remove");
		remote_report(remote, "", &error);
	}
	boundaries_free(&boundaries);
	nfsc_walk_free(walk);
}
