/* All the state of one copy, and its threads. */
#ifndef CLI_COPY_CORE_CONTEXT_H
#define CLI_COPY_CORE_CONTEXT_H

#include "../../tree/removal.h"
#include "base/pool.h"
#include "base/vector.h"
#include "destination.h"
#include "events.h"
#include "settings.h"

#include <semaphore.h>

TAILQ_HEAD(job_queue, job);

/* The directory of --link-dest or of --backup-dir. */
struct aside {
	const char *flag;
	struct tree_item top; /* with no node if it does not exist, or plays no part */
};

struct copier {
	struct copy_settings settings;
	struct copy_events events;
	struct copy_progress progress;
	struct destination dest;
	struct aside reference, backup;
	struct pool pool;
	sem_t large_files; /* how many more may be copied now: each holds a MiB or two */
	atomic_bool stopped;
	atomic_int exit_deferrals;
	atomic_int failure_kind; /* 0, or that of a failure: NFSC_KIND_CHANGED only if all were */
	atomic_bool has_noted_partials, has_noted_linking;
	atomic_bool has_unread_xattrs;
	atomic_size_t lost_xattrs; /* the entries that did */
	bool misused;
	bool source_has_entries; /* chosen or not, beside snapshots and partial files */

	/* Each of these belongs to the file of its name, or to the function that says so. */
	struct {
		pthread_mutex_t lock;
		pthread_cond_t has_room;
		atomic_size_t count;
	} backlog;
	struct {
		pthread_mutex_t lock;
		double booked_until; /* by keep_to_rate */
	} rate;
	struct {
		pthread_mutex_t lock;
		struct job job;
		struct job_queue batch;
		atomic_size_t batch_size;
		bool is_running;
		atomic_bool has_failed;
		nfsc_error failure;
	} flush;
	struct {
		pthread_mutex_t lock;
		struct link_group *groups;
		struct file_set sources; /* each with its group */
		struct file_set taken;   /* the files in DEST that stand for one of those */
		size_t put_off_count;
		bool is_catching_up;
	} links;
	struct {
		pthread_mutex_t lock;
		struct directory *waiting;
		bool has_discarded;
	} stages;
	struct {
		pthread_mutex_t lock;
		void *paths; /* a search tree of those that this run has backed up */
	} backups;
	struct {
		pthread_mutex_t lock;
		struct vector due;
		nfsc_time began;
		bool may_collide;         /* two sources can bring one path */
		const struct move *apart; /* the latest whose two directories proved to differ */
	} moves;
	struct {
		uint64_t *slots; /* hashes of all that was met, by open addressing; 0 is free */
		size_t slot_count, used_count;
		bool found_new;
		atomic_bool
			has_uncopied; /* a file that DEST lacks kept changing: maybe a moved one */
	} passes;
	struct {
		pthread_mutex_t lock;
		struct remover remover;
		struct directory *directories; /* those that have a removal */
		int refusal;                   /* the kind of failure that prevents the deletions */
		bool is_forgetting;
		bool is_ahead; /* --delete-before: this walk only deletes */
		bool has_run_ahead;
		uint64_t count_ahead;
	} prune;
};

static inline bool copier_is_stopped(const struct copier *copier)
{
	return copier->stopped;
}

/* On a long link, small files may get more. */
static inline uint32_t copier_usual_jobs(const struct copier *copier)
{
	enum { JOBS_DEFAULT = 64 };

	return copier->settings.jobs ? copier->settings.jobs : JOBS_DEFAULT;
}

/* Between these, something needs cleaning up. False, with no need to allow, once stopped. */
bool copier_defer_exit(struct copier *copier);
void copier_allow_exit(struct copier *copier);

/* Never waits, unless the copy has no threads: then the job runs at once. */
void copier_submit(struct copier *copier, struct job *job, void (*run)(struct job *job));
/* NULL if it is empty. */
struct job *queue_pop(struct job_queue *queue);
/* For assertions: whether any thread holds it. */
bool is_locked(pthread_mutex_t *lock);

/* These count the entries that were found but are not yet done, to bound a copy's memory. */
void backlog_add(struct copier *copier);
void backlog_remove(struct copier *copier);
/* For the one thread that walks: waits while they are too many. */
void backlog_wait(struct copier *copier);

#endif
