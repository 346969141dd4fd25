#include "links.h"

#include "destination.h"
#include "outcome.h"
#include "settings.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct link_group {
	struct identity identity;
	bool has_leader;
	bool copied;
	struct tree_item copy;
	struct job_queue waiting;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *groups; /* by their identity in the source */
static void *taken;  /* the identities in DEST that stand for a file */

bool links_concern(const struct task *task)
{
	return settings.hard_links && !task->source->stream &&
	       (task->from.attrs.nlink > 1 || task->old.attrs.nlink > 1);
}

/* Finds the item of `size` bytes for a file, or adds it zeroed. NULL without memory. */
static void *find_or_add(void **items, const struct tree_item *found, size_t size, bool *added)
{
	struct identity *item = outcome_need(calloc(1, size));
	void **kept = NULL;

	if (item) {
		identity_of(found, item);
		kept = outcome_need(tsearch(item, items, identity_compare));
	}
	*added = kept && *kept == item;
	if (!*added)
		free(item);
	return kept ? *kept : NULL;
}

enum link_role links_join(struct task *task, struct tree_item *copy)
{
	enum link_role role = LINK_COPY;
	bool added;

	if (!links_concern(task) || task->from.attrs.nlink < 2)
		return role;
	pthread_mutex_lock(&lock);

	struct link_group *group = find_or_add(&groups, &task->from, sizeof *group, &added);

	if (group && group->copied) {
		*copy = group->copy;
		role = LINK_FOLLOW;
	} else if (group && group->has_leader) {
		queue_push(&group->waiting, &task->job);
		role = LINK_WAIT;
	} else if (group) {
		group->has_leader = true;
		task->group = group;
	}
	pthread_mutex_unlock(&lock);
	return role;
}

/* If the leader has failed, the first of those that wait takes its place. */
void links_leave(struct task *task, const struct tree_item *copy)
{
	struct link_group *group = task->group;
	struct job *job;

	if (!group)
		return;
	pthread_mutex_lock(&lock);

	struct job_queue waiting = group->waiting;

	group->waiting = (struct job_queue){0};
	group->has_leader = false;
	group->copied = copy != NULL;
	if (copy)
		group->copy = *copy;
	if (copy && copy->node)
		destination.tree->ref(copy->node);
	pthread_mutex_unlock(&lock);
	task->group = NULL;
	while ((job = queue_pop(&waiting)))
		pool_submit(job, job->run);
}

bool links_old_is_taken(const struct task *task)
{
	bool added;

	if (!links_concern(task) || task->old.attrs.nlink < 2 ||
	    task->old.attrs.type != task->from.attrs.type)
		return false;
	pthread_mutex_lock(&lock);
	find_or_add(&taken, &task->old, sizeof(struct identity), &added);
	pthread_mutex_unlock(&lock);
	return !added;
}

static void free_group(void *item)
{
	struct link_group *group = item;

	destination.tree->unref(group->copy.node);
	free(group);
}

void links_free(void)
{
	tdestroy(groups, free_group);
	tdestroy(taken, free);
}
