/*
 * The library's walk lists directories ahead of their turn, but a new mode or owner may be just
 * what lets a directory be listed. So each directory is listed here, by the job that has changed
 * it.
 */
#include "alter.h"

#include "../common/flags.h"
#include "../common/found.h"
#include "../common/jobs.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "../tree/operand.h"
#include "action.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

struct run {
	const struct alteration *alteration;
	nfsc_walk *rules; /* of the directory operand under way */
	struct jobs *jobs;
	struct task *waiting; /* the deepest first, so that they stay few */
};

struct task {
	struct task *next;
	struct run *run;
	const struct remote *remote;
	char *path; /* below the operand */
	nfsc_node *node;
	nfsc_attrs attrs;
	int verdict;
	struct task *entries; /* found by this task's job */
};

static void push(struct task **stack, const struct task *model)
{
	struct task *task = must(malloc(sizeof *task));

	*task = *model;
	task->next = *stack;
	*stack = task;
}

static void add_entry(struct task *directory, const nfsc_entry *entry)
{
	char *path = must(path_join(directory->path, entry->name));

	if (entry->event == NFSC_ENTRY_ERROR) {
		remote_report(directory->remote, path, entry->error);
		free(path);
		return;
	}
	push(&directory->entries, &(struct task){.run = directory->run,
	                                         .remote = directory->remote,
	                                         .path = path,
	                                         .node = nfsc_node_ref(entry->node),
	                                         .attrs = *entry->attrs});
}

static int list(struct task *directory, nfsc_error *error)
{
	if (strlen(directory->path) >= PATH_MAX)
		return nfsc_error_set(error, ENAMETOOLONG, "cannot go deeper");

	nfsc_dir *dir =
		nfsc_opendir(directory->remote->client, directory->node, "", 0, NULL, error);
	const nfsc_entry *entry;
	int result;

	if (!dir)
		return -error->code;
	while ((result = nfsc_readdir(dir, &entry, error)) > 0)
		add_entry(directory, entry);
	nfsc_closedir(dir);
	return result;
}

static int change_entry(const struct task *task, nfsc_error *error)
{
	const struct alteration *alteration = task->run->alteration;
	nfsc *client = task->remote->client;
	struct action action = {
		.verb = alteration->verb, .remote = task->remote, .below = task->path};
	int result = 0;

	if (alteration->perform) {
		result = alteration->perform(client, task->node, &task->attrs, error);
	} else {
		alteration->decide(alteration->context, &task->attrs, &action.change);
		if (!action.change.set)
			return 0;
		if (!flags_dry_run())
			result = nfsc_setattr(client, task->node, "", NFSC_NOFOLLOW, &action.change,
			                      error);
	}
	if (result >= 0)
		action_tell(&action);
	return result;
}

static int64_t perform(void *context, nfsc_error *error)
{
	struct task *task = context;

	if ((task->verdict & NFSC_REPORT) && change_entry(task, error) < 0)
		remote_report(task->remote, task->path, error);
	if (task->attrs.type == NFSC_TYPE_DIRECTORY && (task->verdict & NFSC_ENTER))
		return list(task, error);
	return 0;
}

static void performed(void *context, int64_t result, const nfsc_error *error)
{
	struct task *task = context;
	struct run *run = task->run;

	if (result < 0)
		remote_report(task->remote, task->path, error);
	while (task->entries) {
		struct task *entry = task->entries;

		task->entries = entry->next;
		entry->verdict = nfsc_walk_judge(run->rules, entry->path, &entry->attrs);
		entry->next = run->waiting;
		run->waiting = entry;
	}
	nfsc_node_unref(task->node);
	free(task->path);
	free(task);
}

static void start_waiting(struct run *run)
{
	while (run->waiting) {
		struct task *task = run->waiting;

		run->waiting = task->next;
		jobs_start(run->jobs, perform, performed, task);
	}
}

static void alter(struct run *run, const struct remote *remote)
{
	struct found found = {0};
	nfsc_error error;

	if (found_fetch(&found, remote, run->alteration->lookup_flags, &error) < 0) {
		remote_report(remote, "", &error);
		return;
	}
	bool directory = found.attrs.type == NFSC_TYPE_DIRECTORY;
	int verdict = (rules_choose_operand(remote->path, &found.attrs) ? NFSC_REPORT : 0) |
	              (run->alteration->recursive ? NFSC_ENTER : 0);

	if (directory && run->alteration->recursive) {
		const struct rules_top top = remote_top(remote);

		nfsc_walk_free(run->rules);
		run->rules = rules_new_walk_below(NFSC_WALK_RECURSIVE, PARTIALS_SKIP, &top, 1);
	}
	push(&run->waiting, &(struct task){.run = run,
	                                   .remote = remote,
	                                   .path = must(strdup("")),
	                                   .node = found.node,
	                                   .attrs = found.attrs,
	                                   .verdict = verdict});
	/*
	 * The next operand may lie inside a directory, and be out of reach until that
	 * has changed.
	 */
	do
		start_waiting(run);
	while (directory && jobs_wait(run->jobs));
}

void alter_operands(const struct alteration *alteration, int argc, char **argv)
{
	struct remotes operands = remote_parse_operands(argc, argv, WILDCARDS_LITERAL);
	struct run run = {
		.alteration = alteration,
		.jobs = jobs_new(JOBS_AT_ONCE),
	};

	if (flags_glob())
		remote_glob_all(&operands, true);
	for (size_t i = 0; i < operands.count; i++)
		alter(&run, operands.items[i]);
	jobs_free(run.jobs);
	nfsc_walk_free(run.rules);
	free(operands.items);
}

nfsc_attrs alter_reference(const char *text)
{
	struct operand operand = operand_parse(text, WILDCARDS_LITERAL);
	nfsc_attrs attrs;
	nfsc_error error;
	struct tree_node *node = operand_lookup(&operand, 0, &attrs, &error);

	if (!node)
		report_fatal(text, &error);
	operand.place.tree->unref(node);
	return attrs;
}
