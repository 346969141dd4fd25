#include "folder.h"

#include "backlog.h"
#include "claim.h"
#include "destination.h"
#include "entry.h"
#include "halt.h"
#include "outcome.h"
#include "prune.h"
#include "settings.h"

#include <stdlib.h>

static void prepare(struct job *job);

static struct folder *allocate(void)
{
	struct folder *folder = outcome_need(malloc(sizeof *folder));

	if (folder)
		*folder = (struct folder){.holds = 1,
		                          .lock = PTHREAD_MUTEX_INITIALIZER,
		                          .change_lock = PTHREAD_MUTEX_INITIALIZER};
	return folder;
}

struct folder *folder_holder(struct tree_node *node)
{
	struct folder *folder = allocate();

	if (folder) {
		folder->node = destination.tree->ref(node);
		folder->started = folder->ready = true;
		folder->exists = true;
	}
	return folder;
}

struct folder *folder_new(const struct source *source, struct folder *parent, const char *path,
                          const struct tree_item *from)
{
	struct folder *folder = allocate();

	if (folder && !task_init(&folder->task, source, parent, path, from)) {
		free(folder);
		return NULL;
	}
	return folder;
}

void folder_hold(struct folder *folder)
{
	folder->holds++;
}

/* Goes on upwards, for as long as it has dropped the last hold. */
static void finish(struct job *job)
{
	struct folder *folder = (struct folder *)job;

	do {
		struct folder *parent = folder->task.folder;

		if (folder->doomed)
			prune_finish(folder);
		if (!halted())
			folder_finish(folder);
		listing_free(&folder->listing);
		task_clear(&folder->task);
		destination.tree->unref(folder->node);
		pthread_mutex_destroy(&folder->lock);
		pthread_mutex_destroy(&folder->change_lock);
		free(folder);
		folder = parent;
	} while (folder && --folder->holds == 0);
}

void folder_release(struct folder *folder)
{
	if (folder && --folder->holds == 0)
		pool_submit(&folder->task.job, finish);
}

void folder_note_lack(struct folder *folder)
{
	while (folder && !atomic_exchange(&folder->lacks_entries, true))
		folder = folder->task.folder;
}

static void dispatch(struct folder *folder, struct task *task)
{
	nfsc_error error;
	bool is_refused =
		folder && !folder->failed && !task->old_known && claim(folder, task, &error) < 0;

	if (is_refused)
		outcome_fail_task(task, AT_DEST, &error);
	if (task->from.attrs.type == NFSC_TYPE_DIRECTORY) {
		if (is_refused)
			((struct folder *)task)->failed = true;
		pool_submit(&task->job, prepare);
	} else if (is_refused) {
		entry_end(task);
	} else {
		entry_start(task);
	}
}

/* All its entries have been claimed. */
static void sweep(struct folder *folder)
{
	if (settings.prune && !folder->failed)
		prune_collect(folder);
	listing_free(&folder->listing);
}

static void prepare(struct job *job)
{
	struct folder *folder = (struct folder *)job;
	struct job *waiting;

	folder_prepare(folder);
	pthread_mutex_lock(&folder->lock);
	while ((waiting = queue_pop(&folder->waiting))) {
		pthread_mutex_unlock(&folder->lock);
		dispatch(folder, (struct task *)waiting);
		pthread_mutex_lock(&folder->lock);
	}
	bool closed = folder->closed;

	folder->ready = true;
	pthread_mutex_unlock(&folder->lock);
	if (closed) {
		sweep(folder);
		/* As folder_release, but this is a job already, and another would cost a wake-up.
		 */
		if (--folder->holds == 0)
			finish(job);
	}
	backlog_remove();
}

static void enqueue(struct folder *folder, struct task *task)
{
	bool ready = !folder;

	backlog_add();
	if (folder) {
		pthread_mutex_lock(&folder->lock);
		ready = folder->ready;
		if (!ready)
			queue_push(&folder->waiting, &task->job);
		pthread_mutex_unlock(&folder->lock);
	}
	if (ready)
		dispatch(folder, task);
}

/* Not when a folder is found: a wide tree would have all its listings in memory at once. */
void folder_start(struct folder *folder)
{
	for (; folder && !folder->started; folder = folder->task.folder) {
		folder->started = true;

		enqueue(folder->task.folder, &folder->task);
	}
}

/* It is closed before it starts, so that its own job sweeps it, and no stack grows with a tree. */
void folder_start_doomed(struct folder *folder)
{
	folder->started = folder->closed = true;
	backlog_add();
	pool_submit(&folder->task.job, prepare);
}

void folder_add(struct folder *folder, struct task *task)
{
	folder_start(folder);
	enqueue(folder, task);
}

void folder_close(struct folder *folder)
{
	if (!folder->started && !folder->wanted && !settings.prune) {
		folder_release(folder);
		return;
	}
	folder_start(folder);
	pthread_mutex_lock(&folder->lock);

	bool ready = folder->ready;

	folder->closed = true;
	pthread_mutex_unlock(&folder->lock);
	if (ready) {
		sweep(folder);
		folder_release(folder);
	}
}
