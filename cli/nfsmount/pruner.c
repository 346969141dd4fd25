#include "pruner.h"

#include "base/clock.h"
#include "base/pool.h"
#include "inode.h"
#include "mount.h"

#include <errno.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

enum { FILES_MAX = 131072, BATCH = 4096, BACKLOG_MAX = 32768 };

static pthread_t thread;
static sem_t wake;
static bool is_running;
static bool is_awake, must_stop; /* under the table's lock */

/*
 * The kernel takes the directory's lock for this, so the table's is released.
 * Returns false once the mount is gone.
 */
static bool prune_one(void)
{
	struct inode *inode = table_rotate();
	struct name *name = inode && inode->users == 0 ? LIST_FIRST(&inode->names) : NULL;
	fuse_ino_t parent = name ? inode_id(name->parent) : 0;
	char *text = name ? strdup(name->text) : NULL;
	int result;

	if (!text)
		return true;
	/* Any other name of the file gets its turn. Removing this one needs a look-up first. */
	table_unlock();
	result = fuse_lowlevel_notify_inval_entry(mount.session, parent, text, strlen(text));
	table_lock();
	if ((name = name_find(inode_of(parent), text)) && name->inode->users == 0 &&
	    LIST_NEXT(name, link) && clock_now() - name->given_at > mount.settings.cache_time)
		name_remove(name);
	free(text);
	return result != -EINVAL && result != -ENODEV;
}

static void *prune(void *unused)
{
	for (bool goes_on = true; goes_on;) {
		sem_wait(&wake);
		table_lock();
		for (size_t i = table_file_count(); i > FILES_MAX - BATCH && !must_stop; i--)
			if (!prune_one())
				break;
		/* The forgets are on their way. */
		table_wait(must_stop ? 0 : 10 * MILLISECOND);
		is_awake = false;
		goes_on = !must_stop;
		table_unlock();
	}
	return unused;
}

void pruner_check(void)
{
	if (!is_awake && table_file_count() > FILES_MAX) {
		is_awake = true;
		sem_post(&wake);
	}
}

bool pruner_is_behind(void)
{
	return table_file_count() > FILES_MAX + BACKLOG_MAX;
}

int pruner_start(void)
{
	int result;

	sem_init(&wake, 0, 0);
	result = thread_start(&thread, 0, prune, NULL);
	is_running = result == 0;
	return result;
}

void pruner_stop(void)
{
	if (!is_running)
		return;
	table_lock();
	must_stop = true;
	table_unlock();
	sem_post(&wake);
	pthread_join(thread, NULL);
	is_running = false;
}
