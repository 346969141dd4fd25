#include "directory.h"

#include "entry.h"
#include "prune.h"

#include <assert.h>
#include <stdlib.h>

static void prepare(struct job *job);

static struct directory *allocate(struct copier *copier)
{
	struct directory *dir = outcome_need(copier, malloc(sizeof *dir));

	if (dir) {
		*dir = (struct directory){.task.copier = copier,
		                          .holds = 1,
		                          .lock = PTHREAD_MUTEX_INITIALIZER,
		                          .change_lock = PTHREAD_MUTEX_INITIALIZER};
		TAILQ_INIT(&dir->waiting);
		TAILQ_INIT(&dir->due_files);
	}
	return dir;
}

struct directory *directory_for_node(struct copier *copier, struct tree_node *node)
{
	struct directory *dir = allocate(copier);

	if (dir) {
		dir->node = copier->dest.tree->ref(node);
		dir->started = dir->ready = true;
		dir->exists = true;
		dir->made = dir->listed = copier->dest.is_pretended;
	}
	return dir;
}

struct directory *directory_new(const struct source *source, struct directory *parent,
                                const char *path, const struct tree_item *from)
{
	struct directory *dir = allocate(source->copier);

	if (dir && !task_init(&dir->task, source, parent, path, from)) {
		free(dir);
		return NULL;
	}
	return dir;
}

/* Goes on upwards, for as long as it has dropped the last hold. */
static void finish(struct job *job)
{
	struct directory *dir = (struct directory *)job;
	struct copier *copier = dir->task.copier;

	do {
		struct directory *parent = dir->task.dir;

		assert(TAILQ_EMPTY(&dir->waiting) && TAILQ_EMPTY(&dir->due_files));
		if (!copier_is_stopped(copier))
			directory_finish(dir);
		listing_free(&dir->listing);
		task_clear(&dir->task);
		copier->dest.tree->unref(dir->node);
		copier->dest.tree->unref(dir->reference);
		copier->dest.tree->unref(dir->backup);
		pthread_mutex_destroy(&dir->lock);
		pthread_mutex_destroy(&dir->change_lock);
		free(dir);
		dir = parent;
	} while (dir && --dir->holds == 0);
}

void directory_release(struct directory *dir)
{
	if (dir && --dir->holds == 0)
		copier_submit(dir->task.copier, &dir->task.job, finish);
}

static void dispatch(struct directory *dir, struct task *task)
{
	struct copier *copier = task->copier;
	nfsc_error error;
	bool is_refused = dir && !dir->failed && !task->old_known && claim(dir, task, &error) < 0;

	if (is_refused)
		outcome_fail_task(task, AT_DEST, &error);
	if (task->from.attrs.type == NFSC_TYPE_DIRECTORY) {
		if (is_refused)
			((struct directory *)task)->failed = true;
		copier_submit(copier, &task->job, prepare);
	} else if (is_refused) {
		entry_end(task);
	} else {
		entry_start(task);
	}
}

/* All its entries have been claimed. */
static void end_listing(struct directory *dir)
{
	if ((dir->task.copier->settings.prune ||
	     (dir->task.copier->settings.sync && dir->listing.has_partials)) &&
	    !dir->failed)
		prune_collect(dir);
	listing_free(&dir->listing);
}

static void prepare(struct job *job)
{
	struct directory *dir = (struct directory *)job;
	struct copier *copier = dir->task.copier;
	struct job *waiting;

	directory_prepare(dir);
	pthread_mutex_lock(&dir->lock);
	while ((waiting = queue_pop(&dir->waiting))) {
		pthread_mutex_unlock(&dir->lock);
		dispatch(dir, (struct task *)waiting);
		pthread_mutex_lock(&dir->lock);
	}
	bool closed = dir->closed;

	dir->ready = true;
	pthread_mutex_unlock(&dir->lock);
	if (closed) {
		end_listing(dir);
		/* Unlike directory_release, this starts no further job. */
		if (--dir->holds == 0)
			finish(job);
	}
	backlog_remove(copier);
}

static void enqueue(struct directory *dir, struct task *task)
{
	bool ready = !dir;

	backlog_add(task->copier);
	if (dir) {
		pthread_mutex_lock(&dir->lock);
		ready = dir->ready;
		if (!ready)
			TAILQ_INSERT_TAIL(&dir->waiting, &task->job, link);
		pthread_mutex_unlock(&dir->lock);
	}
	if (ready)
		dispatch(dir, task);
}

/* Not when a directory is found: a wide tree would have all its listings in memory at once. */
void directory_start(struct directory *dir)
{
	for (; dir && !dir->started; dir = dir->task.dir) {
		dir->started = true;
		enqueue(dir->task.dir, &dir->task);
	}
}

/* It is closed before it starts, so that its own job ends its listing, without recursion. */
void directory_start_extra(struct directory *dir)
{
	dir->started = dir->closed = true;
	backlog_add(dir->task.copier);
	copier_submit(dir->task.copier, &dir->task.job, prepare);
}

void directory_add(struct directory *dir, struct task *task)
{
	directory_start(dir);
	enqueue(dir, task);
}

void directory_close(struct directory *dir)
{
	struct copier *copier = dir->task.copier;

	if (!dir->started && !dir->wanted && !copier->settings.prune) {
		directory_release(dir);
		return;
	}
	directory_start(dir);
	pthread_mutex_lock(&dir->lock);

	bool ready = dir->ready;

	dir->closed = true;
	pthread_mutex_unlock(&dir->lock);
	if (ready) {
		end_listing(dir);
		directory_release(dir);
	}
}
