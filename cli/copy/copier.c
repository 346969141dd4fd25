#include "copier.h"

#include "../common/times.h"
#include "../tree/missing.h"
#include "core/aside.h"
#include "metadata/extended.h"
#include "moves.h"
#include "prune.h"
#include "stage.h"
#include "start.h"
#include "transfer/flush.h"
#include "transfer/links.h"

#include <assert.h>
#include <search.h>
#include <stdlib.h>

struct copier *copier_new(const struct copy_settings *settings, const struct copy_events *events,
                          const struct operand *dest)
{
	struct copier *copier = malloc(sizeof *copier);

	if (!copier)
		return NULL;
	*copier = (struct copier){.settings = *settings,
	                          .events = *events,
	                          .backlog.lock = PTHREAD_MUTEX_INITIALIZER,
	                          .backlog.has_room = PTHREAD_COND_INITIALIZER,
	                          .rate.lock = PTHREAD_MUTEX_INITIALIZER,
	                          .flush.lock = PTHREAD_MUTEX_INITIALIZER,
	                          .links.lock = PTHREAD_MUTEX_INITIALIZER,
	                          .stages.lock = PTHREAD_MUTEX_INITIALIZER,
	                          .backups.lock = PTHREAD_MUTEX_INITIALIZER,
	                          .moves.lock = PTHREAD_MUTEX_INITIALIZER,
	                          .moves.began = time_now(),
	                          .prune.lock = PTHREAD_MUTEX_INITIALIZER};
	sem_init(&copier->large_files, 0, copier_usual_jobs(copier));
	TAILQ_INIT(&copier->flush.batch);
	destination_init(&copier->dest, dest);
	prune_init(copier);
	return copier;
}

void copier_free(struct copier *copier)
{
	links_free(copier);
	aside_close(copier);
	tdestroy(copier->backups.paths, free);
	missing_forget();
	destination_free(copier);
	sem_destroy(&copier->large_files);
	free(copier);
}

static void do_nothing(struct job *job)
{
	(void)job;
}

static void copy(struct copier *copier, struct sources *sources)
{
	/* One file is copied on this thread, which is the one that a signal interrupts. */
	bool uses_threads = sources->several || sources->has_directory;
	struct job first = {.run = do_nothing};

	/* The threads keep the signal mask, since they must get SIGPIPE. */
	pool_init(&copier->pool, uses_threads ? tree_job_limit(copier_usual_jobs(copier)) : 0,
	          512 * KIB, POOL_QUEUES | POOL_KEEPS_SIGNAL_MASK);
	copier->progress.found_all = !uses_threads;

	int result = pool_submit(&copier->pool, &first);

	if (result < 0)
		outcome_abort(copier, -result, "cannot start a thread");

	copier->moves.may_collide = sources->several && sources->has_directory;

	bool began = result == 0 && start_copying(copier, sources);

	if (began && copier->prune.is_ahead)
		passes_finish_ahead(copier, &sources->items[0]);

	copier->progress.found_all = true;
	if (copier->settings.prune)
		passes_finish(copier, began ? &sources->items[0] : NULL);
	else
		stage_settle_directories(copier);
	flush_all(copier);
	pool_drain(&copier->pool);
	extended_finish(copier);
	moves_finish(copier);
	pool_destroy(&copier->pool);
	assert(copier->backlog.count == 0);
}

void copier_run(struct copier *copier, const struct operands *sources, bool several,
                int earlier_failure)
{
	struct sources found = {.several = several};

	assert(!several || !(copier->settings.prune || copier->settings.has_paths));
	outcome_count(copier, earlier_failure);
	if (sources_find(copier, &found, sources) == 0)
		copy(copier, &found);
	sources_free(&found);
}

const struct copy_progress *copier_progress(const struct copier *copier)
{
	return &copier->progress;
}

void copier_stop(struct copier *copier)
{
	copier->stopped = true;
}

bool copier_may_exit(const struct copier *copier)
{
	return copier->exit_deferrals == 0;
}
