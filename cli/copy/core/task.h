/* What the copier works on: the sources, their entries, and the directories that these go into. */
#ifndef CLI_COPY_CORE_TASK_H
#define CLI_COPY_CORE_TASK_H

#include "../../common/partial_name.h"
#include "../../tree/access.h"
#include "context.h"
#include "listing.h"
#include "outcome.h"

/* A SOURCE operand. */
struct source {
	struct copier *copier;
	struct operand operand;
	struct tree_item root;
	char *name;  /* the last in its path; NULL if it stands for a directory's contents */
	bool inside; /* it goes into DEST under that name, rather than become DEST */
	bool stream;
	struct precision precision; /* with --sync */

	/* For a directory. */
	struct choice choice;
	struct choice spared;     /* with --delete: for DEST, where partial files count */
	struct ancestry ancestry; /* with --delete */
	uint64_t fingerprint; /* of its entries, where only they can tell it from DEST's; else 0 */
};

/* One entry of a source, on its way to DEST. */
struct task {
	struct job job; /* first, so that a job can be cast to its task */
	struct copier *copier;
	const struct source *source;
	char *path;            /* below the source; empty for the source itself */
	const char *name;      /* in `dir` */
	struct directory *dir; /* held; NULL for DEST itself, if that is a directory or a stream */
	struct tree_item from; /* of type 0 if there is nothing to copy */
	struct tree_item old;  /* of type 0 if the name is free. A file's node may be missing */
	bool old_known;
	bool is_repeat;     /* an earlier pass has dealt with it */
	bool has_failure;   /* something about it was reported */
	nfsc_acl *from_acl; /* NULL if there is none, or if it does not matter */
	nfsc_acl *old_acl;
	bool xattrs_differ;
	struct stage *stage; /* while it has a partial name, beside an old entry of another type */
	struct link_group *group;       /* of hard links, if it leads one */
	char partial[PARTIAL_NAME_MAX]; /* of a whole copy that waits to be flushed; else empty */
	uint64_t moved;                 /* bytes, for the progress bar */
};

/* A directory in DEST. directory.h tells how tasks flow through it. */
struct directory {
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
	bool has_working_mode;   /* its mode was changed, to let us in or to keep others out */
	atomic_bool has_failure; /* something at or below it has failed */

	struct tree_node *reference;      /* its like in --link-dest, once it is ready; or NULL */
	struct tree_node *_Atomic backup; /* and in --backup-dir, once that was needed */

	/* For prune.c. */
	atomic_bool listing_misleads; /* a name that it lacked turned out to exist */
	bool awaits_deletions;        /* which a later pass will make */
	bool is_extra;                /* the source has no such directory */
	struct removal *removal;      /* if it is extra, or has files that are */
	struct job_queue due_files;   /* their removals, which have not begun */
	struct directory *next_pruned;
	struct task *replacement; /* which needs its name */
};

/* What came of putting an entry under its name, beside a negative errno value. */
enum put { PUT_NOTHING /* -n has kept another */, PUT_DONE };

/* Copies `path`, and takes references to the rest. False, and reported, without memory. */
bool task_init(struct task *task, const struct source *source, struct directory *dir,
               const char *path, const struct tree_item *from);
/* Leaves the hold on its directory to the caller. */
void task_clear(struct task *task);
/* Its name in DEST. The directory must exist by now. */
struct place task_place(const struct task *task);
/* Finds out what has that name, unless that is known. With `need_node`, the node too. */
int task_look(struct task *task, bool need_node, nfsc_error *error);
void task_forget_old(struct task *task);

/* Whether it is DEST itself, or the directory that holds a DEST which is none. */
bool directory_is_top(const struct directory *dir);
void directory_hold(struct directory *dir);
/* Notes a failure at or below it. Takes NULL. */
void directory_note_failure(struct directory *dir);

/*
 * partial.c: An entry that waits beside its destination, under a partial name, until
 * it is whole.
 */

struct place partial_place(const struct task *task, const char *name);
/* Gives `partial` the task's name, in the place of whatever has it. */
int partial_replace(const struct task *task, struct place partial, nfsc_error *error);
/* Whether a rename may have worked after all: its reply was lost, and the handles have changed. */
bool partial_may_have_moved(const nfsc_error *error);
/* Removes a name, even when the run has been stopped. If it `existed`, a failure gets a note. */
void partial_discard(const struct task *task, const char *name, bool existed);

/* Says, once in a run, that a partial name could not be removed. */
void partial_note_left(struct copier *copier, const char *name, const nfsc_error *error);

#endif
