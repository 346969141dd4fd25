#include "links.h"

#include "../../tree/content.h"

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>

/* Well below the backlog at which the walk waits, since only the walk can end their wait. */
enum { PUT_OFF_MAX = 4096 };

struct link_group {
	struct link_group *next;
	struct tree_item from; /* its first name in the source */
	bool has_leader;
	bool copied;
	struct tree_item copy;
	struct job_queue waiting;
	size_t put_off_count; /* of those, with no leader */
};

bool links_concern(const struct task *task)
{
	bool is_shared = task->old.attrs.nlink > 1 && task->old.attrs.type != NFSC_TYPE_DIRECTORY;

	/* With --inplace, two names in DEST must not both be written through one file. */
	return !task->source->stream &&
	       (task->copier->settings.hard_links ? is_shared || task->from.attrs.nlink > 1
	                                          : is_shared && task->copier->settings.in_place);
}

static struct link_group *add_group(const struct task *task)
{
	struct copier *copier = task->copier;
	struct link_group *group = outcome_need(copier, calloc(1, sizeof *group));

	if (group) {
		*group = (struct link_group){.next = copier->links.groups, .from = task->from};
		TAILQ_INIT(&group->waiting);
		group->from.tree->ref(group->from.node);
		copier->links.groups = group;
	}
	return group;
}

/* Drops the lock while it compares. With this check, only files of equal content get linked. */
static bool holds_the_same(const struct task *task, const struct link_group *group)
{
	struct place places[] = {place_of(task->from.tree, task->from.node),
	                         place_of(group->from.tree, group->from.node)};
	uint32_t type = task->from.attrs.type;
	nfsc_error ignored;
	int failed;

	pthread_mutex_unlock(&task->copier->links.lock);

	bool is_equal = type == group->from.attrs.type &&
	                ((type != NFSC_TYPE_FILE && type != NFSC_TYPE_SYMLINK) ||
	                 content_differs(type, places, &failed, &ignored) == 0);

	pthread_mutex_lock(&task->copier->links.lock);
	return is_equal;
}

/* NULL without memory. */
static struct link_group *find_group(const struct task *task)
{
	struct copier *copier = task->copier;
	struct sighting sighting = sighting_of(&task->from);
	enum identity identity;
	struct link_group *group = file_set_find(&copier->links.sources, sighting, &identity);

	assert(is_locked(&copier->links.lock));
	if (identity == IDENTITY_SAME)
		return group;
	if (identity == IDENTITY_DIFFERENT || !holds_the_same(task, group))
		group = add_group(task);
	if (group && !file_set_add(&copier->links.sources, sighting, group))
		outcome_need(copier, NULL);
	return group;
}

/* A mirror may have the file of a new name already, under a name that is yet to come. */
static bool may_be_in_dest(const struct task *task)
{
	struct copier *copier = task->copier;

	return copier->settings.sync && copier->dest.found.node && *task->path && !task->stage &&
	       !task->old.attrs.type && !copier->links.is_catching_up &&
	       copier->links.put_off_count < PUT_OFF_MAX;
}

static void take_waiting(struct copier *copier, struct link_group *group, struct job_queue *into)
{
	TAILQ_CONCAT(into, &group->waiting, link);
	copier->links.put_off_count -= group->put_off_count;
	group->put_off_count = 0;
}

enum link_role links_join(struct task *task, struct tree_item *copy)
{
	enum link_role role = LINK_COPY;

	if (!links_concern(task) || task->from.attrs.nlink < 2)
		return role;
	pthread_mutex_lock(&task->copier->links.lock);

	struct link_group *group = find_group(task);

	if (group && group->copied) {
		*copy = group->copy;
		role = LINK_FOLLOW;
	} else if (group && group->has_leader) {
		TAILQ_INSERT_TAIL(&group->waiting, &task->job, link);
		role = LINK_WAIT;
	} else if (group && may_be_in_dest(task)) {
		TAILQ_INSERT_TAIL(&group->waiting, &task->job, link);
		group->put_off_count++;
		task->copier->links.put_off_count++;
		role = LINK_WAIT;
	} else if (group) {
		group->has_leader = true;
		task->group = group;
	}
	pthread_mutex_unlock(&task->copier->links.lock);
	return role;
}

/* If the leader has failed, the first of those that wait takes its place. */
void links_leave(struct task *task, const struct tree_item *copy)
{
	struct copier *copier = task->copier;
	struct link_group *group = task->group;
	struct job_queue waiting = TAILQ_HEAD_INITIALIZER(waiting);
	struct job *job;

	if (!group)
		return;
	pthread_mutex_lock(&copier->links.lock);
	assert(group->has_leader && !group->copied);
	take_waiting(copier, group, &waiting);
	group->has_leader = false;
	group->copied = copy != NULL;
	if (copy)
		group->copy = *copy;
	if (copy && copy->node)
		copier->dest.tree->ref(copy->node);
	pthread_mutex_unlock(&copier->links.lock);
	task->group = NULL;
	while ((job = queue_pop(&waiting)))
		copier_submit(copier, job, job->run);
}

void links_catch_up(struct copier *copier)
{
	struct job_queue waiting = TAILQ_HEAD_INITIALIZER(waiting);
	struct job *job;

	for (struct link_group *group = copier->links.groups; group && copier->links.put_off_count;
	     group = group->next)
		take_waiting(copier, group, &waiting);
	copier->links.is_catching_up = true;
	while ((job = queue_pop(&waiting)))
		copier_submit(copier, job, job->run);
	pool_drain(&copier->pool);
	copier->links.is_catching_up = false;
}

bool links_old_is_taken(const struct task *task)
{
	struct copier *copier = task->copier;
	struct tree_item old = task->old;
	enum identity identity;

	if (!links_concern(task) || task->old.attrs.nlink < 2 ||
	    task->old.attrs.type != task->from.attrs.type)
		return false;
	/* It may have been overwritten under another name since. */
	if (copier->settings.in_place)
		old.attrs = (nfsc_attrs){.type = old.attrs.type,
		                         .nlink = old.attrs.nlink,
		                         .fsid = old.attrs.fsid,
		                         .fileid = old.attrs.fileid};
	pthread_mutex_lock(&copier->links.lock);
	file_set_find(&copier->links.taken, sighting_of(&old), &identity);
	if (identity == IDENTITY_DIFFERENT &&
	    !file_set_add(&copier->links.taken, sighting_of(&old), NULL))
		outcome_need(copier, NULL);
	pthread_mutex_unlock(&copier->links.lock);
	return identity != IDENTITY_DIFFERENT;
}

void links_free(struct copier *copier)
{
	for (struct link_group *next; copier->links.groups; copier->links.groups = next) {
		next = copier->links.groups->next;
		copier->links.groups->from.tree->unref(copier->links.groups->from.node);
		copier->dest.tree->unref(copier->links.groups->copy.node);
		free(copier->links.groups);
	}
	file_set_free(&copier->links.sources);
	file_set_free(&copier->links.taken);
}
