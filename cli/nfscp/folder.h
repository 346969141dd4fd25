/*
 * A folder in DEST. It is listed or made when its first entry comes, and tasks wait in it until
 * then. Its own mode and times are set once nothing holds it any more.
 */
#ifndef CLI_NFSCP_FOLDER_H
#define CLI_NFSCP_FOLDER_H

#include "listing.h"
#include "task.h"

#include <pthread.h>

struct folder {
	struct task task; /* its own entry in its parent */
	atomic_size_t holds;

	/* Set by its maker. */
	bool wanted;     /* it is copied even if nothing goes into it */
	bool lists;      /* so many names are expected that a listing beats look-ups */
	bool incomplete; /* the source's listing did not finish */
	bool started;

	/* Guarded by `lock`. Once it is ready, one thread at a time uses the listing. */
	pthread_mutex_t lock;
	struct job_queue waiting;
	bool ready;
	bool closed;
	bool listed;
	struct listing listing;

	/* Set under `change_lock`, or before it is ready. */
	pthread_mutex_t change_lock;
	struct tree_node *node;
	atomic_bool exists; /* in a dry run, with no node */
	atomic_bool failed;
	atomic_bool changed;
	struct inheritance inheritance; /* once it has changed, or was made */
	bool made;
	bool unlocked;             /* its mode was changed, to let us in or to keep others out */
	atomic_bool lacks_entries; /* something at or below it has failed */

	/* For prune.c. */
	atomic_bool listing_misleads; /* a name that it lacked turned out to exist */
	bool awaits_deletions;        /* which a later pass will make */
	bool doomed;                  /* the source has no such folder */
	atomic_bool stays;            /* although doomed */
	struct job_queue victims;
	struct folder *next_pruned;
	struct task *successor; /* which needs its name */
};

/* ---- folder.c: the flow of tasks ---- */

/* A folder that is not copied, but holds what is. Release it. NULL without memory. */
struct folder *folder_holder(struct tree_node *node);
/* Close it once all its entries were added. NULL without memory. */
struct folder *folder_new(const struct source *source, struct folder *parent, const char *path,
                          const struct tree_item *from);
/* These three are for the one thread that made the folder. The last two start it if need be. */
void folder_start(struct folder *folder);
void folder_add(struct folder *folder, struct task *task);
void folder_close(struct folder *folder);
/* In place of those, for one that will get no entries. */
void folder_start_doomed(struct folder *folder);
void folder_hold(struct folder *folder);
void folder_release(struct folder *folder);
/* Notes a failure at or below it. Takes NULL. */
void folder_note_lack(struct folder *folder);

/* ---- folder_change.c: the folder itself. These report their failures ---- */

/* Finds it, or makes it if it is wanted, and lists it. */
void folder_prepare(struct folder *folder);
/* Call this before any change to its names: it makes the folder exist and be writable. */
bool folder_begin_change(struct folder *folder);
/* Gives it its attributes. */
void folder_finish(struct folder *folder);

#endif
