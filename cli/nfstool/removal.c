#include "removal.h"

#include "../common/failure.h"
#include "../common/found.h"
#include "../common/jobs.h"
#include "../common/memory.h"
#include "../common/partial_name.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "boundaries.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Bounds the race with a program that keeps making files in the tree. */
enum { MAX_PASSES = 8 };

/* One walk over the tree. */
struct pass {
	struct jobs *jobs;
	const struct remote *remote;
	const struct boundaries *boundaries;
	struct victim *open; /* the innermost folder that the walk is in */
	bool last;           /* a folder that is not empty is a failure, not a reason for another */
	bool refilled;       /* there was such a folder */
	bool failed;
};

/* A name that goes as soon as nothing holds it. */
struct victim {
	struct jobs *jobs;
	struct pass *pass; /* NULL outside a tree */
	struct victim *parent;
	const struct remote *remote;
	const char *path; /* below the operand */
	nfsc_node *node;
	nfsc_error *unlisted; /* why a folder could not be listed; no matter if it is empty */
	size_t holds;         /* one for the walk while it is inside, and one for each entry */
	bool folder;
	bool must_exist;
	bool spared;
};

static struct victim *new_victim(const struct victim *model, const char *path)
{
	size_t path_size = strlen(path) + 1;
	struct victim *victim = must(malloc(sizeof *victim + path_size));

	*victim = *model;
	victim->path = memcpy(victim + 1, path, path_size);
	nfsc_node_ref(victim->node);
	victim->holds = 1;
	if (victim->parent)
		victim->parent->holds++;
	return victim;
}

static int64_t remove_victim(void *context, nfsc_error *error)
{
	const struct victim *victim = context;

	if (victim->spared)
		return 0;
	return (victim->folder ? nfsc_rmdir : nfsc_unlink)(victim->remote->client, victim->node, "",
	                                                   0, error);
}

static void fail(struct victim *victim, const char *path, const nfsc_error *error)
{
	remote_report(victim->remote, path, error);
	victim->spared = true;
	if (victim->pass)
		victim->pass->failed = true;
}

static void judge_failure(struct victim *victim, const nfsc_error *error)
{
	bool not_empty = victim->pass && victim->folder &&
	                 (error->code == ENOTEMPTY || error->code == EEXIST);

	if (error->code == ENOENT && !victim->must_exist)
		return;
	if (not_empty && victim->unlisted) {
		fail(victim, victim->path, victim->unlisted);
	} else if (not_empty && rules_given()) {
		victim->spared = true;
	} else if (not_empty && !victim->pass->last) {
		victim->spared = true;
		victim->pass->refilled = true;
	} else {
		fail(victim, victim->path, error);
	}
}

static nfsc_done_fn removed;

static void release(struct victim *victim)
{
	if (--victim->holds == 0)
		jobs_start(victim->jobs, remove_victim, removed, victim);
}

static void removed(void *context, int64_t result, const nfsc_error *error)
{
	struct victim *victim = context;
	struct victim *parent = victim->parent;

	if (result < 0)
		judge_failure(victim, error);
	else if (victim->spared && victim->unlisted)
		fail(victim, victim->path, victim->unlisted);
	if (parent)
		parent->spared |= victim->spared;
	nfsc_node_unref(victim->node);
	free(victim->unlisted);
	free(victim);
	if (parent)
		release(parent);
}

static struct victim model_of(struct jobs *jobs, const struct remote *remote,
                              const struct found *found, bool force)
{
	return (struct victim){.jobs = jobs,
	                       .remote = remote,
	                       .node = found->node,
	                       .folder = found->attrs.type == NFSC_TYPE_DIRECTORY,
	                       .must_exist = !force};
}

void remove_name(struct jobs *jobs, const struct remote *remote, const struct found *found,
                 bool force)
{
	const struct victim model = model_of(jobs, remote, found, force);

	release(new_victim(&model, ""));
}

static void close_folder(struct pass *pass)
{
	struct victim *folder = pass->open;

	pass->open = folder->parent;
	release(folder);
}

static void take_error(struct victim *folder, const char *path, const nfsc_error *error)
{
	if (!folder->unlisted && error->kind == NFSC_KIND_DENIED && strcmp(path, folder->path) == 0)
		folder->unlisted = memcpy(must(malloc(sizeof *error)), error, sizeof *error);
	else if (error->code != ENOENT) /* if the name is in truth still there, rmdir will tell */
		fail(folder, path, error);
}

/* The walk's filter. Unlike take_entry, it also sees the directories that are not chosen. */
static int stay_inside(void *context, const char *path, const nfsc_attrs *attrs)
{
	struct pass *pass = context;
	const char *why = boundaries_explain(pass->boundaries, path, attrs);
	nfsc_error error;

	if (!why)
		return NFSC_REPORT | NFSC_ENTER;
	failure_refuse(&error, "cannot remove", why);
	remote_report(pass->remote, path, &error);
	pass->failed = true;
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
	failure_set(&error, NFSC_KIND_FAILED, EBUSY, "its directory stays: %s", why);
	failure_hint(&error,
	             "it goes when it is closed; if that client is gone, remove it by name");
	remote_report(pass->remote, path, &error);
	pass->failed = true;
}

/* Whether the entry is not ours to remove, which is reported. */
static bool spare(struct pass *pass, const nfsc_entry *entry)
{
	nfsc_error error;

	if (boundaries_explain(pass->boundaries, entry->path, entry->attrs))
		return true;
	/* The export list may have been out of reach. */
	if (!same_export(entry->node, pass->open->node)) {
		failure_refuse(&error, "cannot remove", "it is in another export");
		fail(pass->open, entry->path, &error);
		return true;
	}
	if (!is_open_elsewhere(entry->name, entry->attrs))
		return false;
	report_open_file(pass, entry->path);
	return true;
}

static void take_entry(struct pass *pass, const nfsc_entry *entry)
{
	struct victim *parent = pass->open;

	if (spare(pass, entry)) {
		parent->spared = true;
		return;
	}
	const struct victim model = {.jobs = pass->jobs,
	                             .pass = pass,
	                             .parent = parent,
	                             .remote = parent->remote,
	                             .node = entry->node,
	                             .folder = entry->attrs->type == NFSC_TYPE_DIRECTORY};
	struct victim *victim = new_victim(&model, entry->path);

	if (victim->folder)
		pass->open = victim;
	else
		release(victim);
}

/* The walk is depth first, so a path outside the open folder means that the walk has left it. */
static void take(struct pass *pass, const nfsc_entry *entry)
{
	bool error = entry->event == NFSC_ENTRY_ERROR;

	while (!path_is_below(entry->path, pass->open->path) &&
	       !(error && strcmp(entry->path, pass->open->path) == 0))
		close_folder(pass);
	if (error)
		take_error(pass->open, entry->path, entry->error);
	else if (entry->event == NFSC_ENTRY_FOUND)
		take_entry(pass, entry);
}

static void run_pass(struct pass *pass, struct victim model, const nfsc_walk *walk)
{
	const nfsc_entry *entry;
	nfsc_error error;
	nfsc_dir *dir = nfsc_opendir(model.remote->client, model.node, "", 0, walk, &error);
	int result = dir ? 0 : -1;

	model.pass = pass;
	model.spared = rules_given();
	struct victim *top = pass->open = new_victim(&model, "");

	while (dir && (result = nfsc_readdir(dir, &entry, &error)) > 0)
		take(pass, entry);
	nfsc_closedir(dir);
	if (result < 0)
		take_error(top, "", &error);
	while (pass->open) {
		pass->open->spared |= result < 0 && pass->open != top;
		close_folder(pass);
	}
	jobs_finish(pass->jobs);
}

void remove_tree(struct jobs *jobs, const struct remote *remote, const struct found *found,
                 bool force)
{
	const struct rules_top top = remote_top(remote);
	nfsc_walk *walk = rules_new_walk_below(
		NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED | NFSC_WALK_LEAVE, PARTIALS_KEEP, &top, 1);
	struct boundaries boundaries = boundaries_find(remote->client, found);
	struct pass pass = {0};

	nfsc_walk_filter(walk, stay_inside, &pass, NULL);
	/* Earlier operands may lie inside this one. */
	jobs_finish(jobs);
	for (int number = 1; number == 1 || (pass.refilled && !pass.failed); number++) {
		pass = (struct pass){.jobs = jobs,
		                     .remote = remote,
		                     .boundaries = &boundaries,
		                     .last = number == MAX_PASSES};
		run_pass(&pass, model_of(jobs, remote, found, force), walk);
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
