#include "links.h"

#include "../tree/content.h"
#include "destination.h"
#include "outcome.h"
#include "settings.h"

#include <pthread.h>
#include <stdlib.h>

struct link_group {
	struct link_group *next;
	struct tree_item from; /* its first name in the source */
	bool has_leader;
	bool copied;
	struct tree_item copy;
	struct job_queue waiting;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct link_group *groups;
static struct file_set sources; /* each with its group */
static struct file_set taken;   /* the files in DEST that stand for one of those */

bool links_concern(const struct task *task)
{
	bool is_shared = task->old.attrs.nlink > 1 && task->old.attrs.type != NFSC_TYPE_DIRECTORY;

	/* With --inplace, two names in DEST must not both be written through one file. */
	return !task->source->stream &&
	       (settings.hard_links ? is_shared || task->from.attrs.nlink > 1
	                            : is_shared && settings.in_place);
}

static struct link_group *add_group(const struct task *task)
{
	struct link_group *group = outcome_need(calloc(1, sizeof *group));

	if (group) {
		*group = (struct link_group){.next = groups, .from = task->from};
		group->from.tree->ref(group->from.node);
		groups = group;
	}
	return group;
}

/* Under the lock, which it lets go of meanwhile. Then a wrong guess can link only equal files. */
static bool holds_the_same(const struct task *task, const struct link_group *group)
{
	struct place places[] = {place_of(task->from.tree, task->from.node),
	                         place_of(group->from.tree, group->from.node)};
	uint32_t type = task->from.attrs.type;
	nfsc_error ignored;
	int failed;

	pthread_mutex_unlock(&lock);

	bool is_equal = type == group->from.attrs.type &&
	                ((type != NFSC_TYPE_FILE && type != NFSC_TYPE_SYMLINK) ||
	                 content_differs(type, places, &failed, &ignored) == 0);

	pthread_mutex_lock(&lock);
	return is_equal;
}

/* Under the lock. NULL without memory. */
static struct link_group *find_group(const struct task *task)
{
	struct sighting sighting = sighting_of(&task->from);
	enum identity identity;
	struct link_group *group = file_set_find(&sources, sighting, &identity);

	if (identity == IDENTITY_SAME)
		return group;
	if (identity == IDENTITY_DIFFERENT || !holds_the_same(task, group))
		group = add_group(task);
	if (group && !file_set_add(&sources, sighting, group))
		outcome_need(NULL);
	return group;
}

enum link_role links_join(struct task *task, struct tree_item *copy)
{
	enum link_role role = LINK_COPY;

	if (!links_concern(task) || task->from.attrs.nlink < 2)
		return role;
	pthread_mutex_lock(&lock);

	struct link_group *group = find_group(task);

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
	struct tree_item old = task->old;
	enum identity identity;

	if (!links_concern(task) || task->old.attrs.nlink < 2 ||
	    task->old.attrs.type != task->from.attrs.type)
		return false;
	/* It may have been overwritten under another name since. */
	if (settings.in_place)
		old.attrs = (nfsc_attrs){.type = old.attrs.type,
		                         .nlink = old.attrs.nlink,
		                         .fsid = old.attrs.fsid,
		                         .fileid = old.attrs.fileid};
	pthread_mutex_lock(&lock);
	file_set_find(&taken, sighting_of(&old), &identity);
	if (identity == IDENTITY_DIFFERENT && !file_set_add(&taken, sighting_of(&old), NULL))
		outcome_need(NULL);
	pthread_mutex_unlock(&lock);
	return identity != IDENTITY_DIFFERENT;
}

void links_free(void)
{
	for (struct link_group *next; groups; groups = next) {
		next = groups->next;
		groups->from.tree->unref(groups->from.node);
		destination.tree->unref(groups->copy.node);
		free(groups);
	}
	file_set_free(&sources);
	file_set_free(&taken);
}
