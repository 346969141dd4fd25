#include "walk/prefetch.h"

#include "base/clock.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum {
	HELD_MAX = 128 * 1024,
	BATCH_WEIGHT = 16, /* in entries: an empty directory takes memory too */
	JOBS_MIN = 16,
	JOBS_MAX = 128,
	JOBS_WHEN_FULL = 16 /* the reader is waiting, and these directories are the next it needs */
};
/* About how long a server takes for a small directory, so that jobs times this fill a round trip.
 */
#define DIRECTORY_TIME (MILLISECOND / 50)

void prefetch_init(struct prefetch *prefetch, nfsc *scope, uint32_t flags)
{
	*prefetch = (struct prefetch){scope, flags, .lock = PTHREAD_MUTEX_INITIALIZER};
	event_init(&prefetch->news);
	list_init(&prefetch->asking);
	list_init(&prefetch->unlisted);
	list_init(&prefetch->all);
	list_init(&prefetch->arrivals);
}

static struct batch *batch_new(struct directory *directory)
{
	struct batch *batch = calloc(1, sizeof *batch);

	if (batch)
		batch->directory = directory;
	return batch;
}

void batch_free(struct batch *batch)
{
	if (!batch)
		return;
	batch->directory->prefetch->held -= batch->weight;
	listing_free(&batch->listing);
	nfsc_node_unref(batch->node);
	free(batch);
}

void directory_free(struct directory *directory)
{
	list_remove(&directory->link);
	list_remove(&directory->all_link);
	batch_free(directory->filling);
	batch_free(directory->arrived);
	lister_destroy(&directory->lister);
	nfsc_node_unref(directory->node);
	free(directory->failure);
	free(directory);
}

static struct pool *pool_of(const struct prefetch *prefetch)
{
	return &prefetch->client->server->pool;
}

static struct directory *directory_at(struct list *link)
{
	return CONTAINER_OF(link, struct directory, link);
}

void prefetch_destroy(struct prefetch *prefetch)
{
	nfsc_cancel(prefetch->client);
	pthread_mutex_lock(&prefetch->lock);
	LIST_EACH (link, &prefetch->unlisted)
		if (directory_at(link)->is_running &&
		    (!list_is_empty(&directory_at(link)->asking_link) ||
		     pool_withdraw(pool_of(prefetch), &directory_at(link)->job)))
			prefetch->running--;
	while (prefetch->running > 0) {
		uint64_t seen = event_count(&prefetch->news);

		pthread_mutex_unlock(&prefetch->lock);
		event_wait(&prefetch->news, seen);
		pthread_mutex_lock(&prefetch->lock);
	}
	pthread_mutex_unlock(&prefetch->lock);
	LIST_EACH (link, &prefetch->arrivals)
		batch_free(CONTAINER_OF(link, struct batch, link));
	LIST_EACH (link, &prefetch->all)
		directory_free(CONTAINER_OF(link, struct directory, all_link));
	event_destroy(&prefetch->news);
	pthread_mutex_destroy(&prefetch->lock);
	nfsc_free(prefetch->client);
}

static bool is_sorted(const struct prefetch *prefetch)
{
	return prefetch->flags & NFSC_WALK_SORTED;
}

/* A failure that is not this directory's alone ends the walk. */
static void note_failure(struct directory *directory, nfsc_error *error)
{
	struct prefetch *prefetch = directory->prefetch;

	if (!error_ends_walk(error) && !(directory->failure = malloc(sizeof *error)))
		fail_memory(error);
	if (directory->failure) {
		*directory->failure = *error;
		return;
	}
	pthread_mutex_lock(&prefetch->lock);
	if (prefetch->end.code == 0)
		prefetch->end = *error;
	pthread_mutex_unlock(&prefetch->lock);
}

/* Under the lock. */
static void announce(struct prefetch *prefetch, struct batch *batch)
{
	if (batch)
		list_append(&prefetch->arrivals, &batch->link);
	event_raise(&prefetch->news);
}

static int hand_over_page(struct directory *directory, nfsc_error *error)
{
	struct prefetch *prefetch = directory->prefetch;
	struct batch *next = batch_new(directory);

	if (!next)
		return fail_memory(error);
	pthread_mutex_lock(&prefetch->lock);
	announce(prefetch, directory->filling);
	pthread_mutex_unlock(&prefetch->lock);
	directory->filling = next;
	return 0;
}

/* Returns whether the directory has more. */
static bool list_page(struct directory *directory, bool may_block)
{
	struct prefetch *prefetch = directory->prefetch;
	struct batch *batch = directory->filling;
	nfsc_error error;
	int result = lister_next_page(&directory->lister, &batch->listing, may_block, &error);
	size_t weight = BATCH_WEIGHT + batch->listing.entries.count;

	prefetch->held += weight - batch->weight;
	batch->weight = weight;
	node_replace(&batch->node, nfsc_node_ref(directory->lister.node));
	if (is_sorted(prefetch) && !directory->is_catching_up &&
	    lister_has_restarted(&directory->lister)) {
		directory->is_catching_up = true;
		prefetch->catching_up++;
	}
	if (result == 0 && !directory->lister.is_done && !is_sorted(prefetch))
		result = hand_over_page(directory, &error);
	if (result < 0) {
		error_prefix(&error, "cannot list");
		note_failure(directory, &error);
	}
	return result > 0 || (result == 0 && !directory->lister.is_done);
}

/* After this the directory is the reader's, and may be freed at any moment. */
static void end_turn(struct directory *directory, bool has_more)
{
	struct prefetch *prefetch = directory->prefetch;
	struct batch *last = has_more ? NULL : directory->filling;

	if (last) {
		if (is_sorted(prefetch))
			listing_sort(&last->listing);
		last->is_last = true;
		directory->filling = NULL;
		lister_destroy(&directory->lister);
		prefetch->catching_up -= directory->is_catching_up;
	}
	pthread_mutex_lock(&prefetch->lock);
	directory->is_running = false;
	directory->is_listed = last != NULL;
	prefetch->running--;
	announce(prefetch, last);
	pthread_mutex_unlock(&prefetch->lock);
}

static void run_job(struct job *job)
{
	struct directory *directory = CONTAINER_OF(job, struct directory, job);
	bool has_more;

	do
		has_more = list_page(directory, true);
	while (has_more && (directory->prefetch->held < HELD_MAX || directory->is_awaited ||
	                    directory->is_catching_up));
	end_turn(directory, has_more);
}

struct directory *prefetch_add(struct prefetch *prefetch, struct directory *parent, nfsc_node *node,
                               const char *path, struct list *after)
{
	size_t path_size = strlen(path) + 1;
	struct directory *directory = malloc(sizeof *directory + path_size);

	if (!directory)
		return NULL;
	*directory = (struct directory){.job.run = run_job,
	                                .prefetch = prefetch,
	                                .parent = parent,
	                                .node = nfsc_node_ref(node),
	                                .depth = parent ? parent->depth + 1 : 0,
	                                .unfinished = 1};
	memcpy(directory->path, path, path_size);
	lister_init(&directory->lister, prefetch->client, node, prefetch->flags);
	list_init(&directory->asking_link);
	list_insert_after(after, &directory->link);
	list_append(&prefetch->all, &directory->all_link);
	if ((directory->filling = batch_new(directory)))
		return directory;
	directory_free(directory);
	return NULL;
}

/* Under the lock. */
static void begin_turn(struct directory *directory)
{
	directory->is_running = true;
	directory->prefetch->running++;
}

void prefetch_step(struct directory *directory)
{
	pthread_mutex_lock(&directory->prefetch->lock);
	begin_turn(directory);
	pthread_mutex_unlock(&directory->prefetch->lock);
	end_turn(directory, list_page(directory, true));
}

/* One directory that is given only when whole has nothing to overlap with. */
static bool needs_threads(const struct prefetch *prefetch)
{
	return !is_sorted(prefetch) || (prefetch->flags & NFSC_WALK_RECURSIVE);
}

static bool is_idle(const struct directory *directory)
{
	return !directory->is_running && !directory->is_listed;
}

/* Under the lock. Starts the earliest idle directories, of the first `reach`, until `jobs` run. */
static void launch(struct prefetch *prefetch, unsigned jobs, size_t reach)
{
	LIST_EACH (link, &prefetch->unlisted) {
		struct directory *directory = directory_at(link);

		if (prefetch->running >= jobs || reach-- == 0)
			return;
		if (!is_idle(directory))
			continue;
		if (lister_send_first(&directory->lister, &prefetch->news))
			list_append(&prefetch->asking, &directory->asking_link);
		else if (pool_submit(pool_of(prefetch), &directory->job) < 0)
			return;
		begin_turn(directory);
	}
}

void prefetch_launch(struct prefetch *prefetch)
{
	int64_t jobs =
		rpc_service_round_trip(prefetch->client->server->backend.nfs) / DIRECTORY_TIME;

	if (prefetch->held >= HELD_MAX || !needs_threads(prefetch))
		return;
	pthread_mutex_lock(&prefetch->lock);
	launch(prefetch, (unsigned)LESSER(GREATER(jobs, JOBS_MIN), JOBS_MAX), SIZE_MAX);
	pthread_mutex_unlock(&prefetch->lock);
}

/* Under the lock. While the reader pauses for a listing to catch up, that one must not idle. */
static struct directory *most_urgent(struct prefetch *prefetch)
{
	if (prefetch->catching_up > 0)
		LIST_EACH (link, &prefetch->unlisted)
			if (is_idle(directory_at(link)) && directory_at(link)->is_catching_up)
				return directory_at(link);
	return directory_at(prefetch->unlisted.next);
}

void prefetch_wait(struct prefetch *prefetch)
{
	struct directory *first;
	bool must_step;

	pthread_mutex_lock(&prefetch->lock);
	first = most_urgent(prefetch);
	first->is_awaited = is_sorted(prefetch) && prefetch->catching_up == 0;
	if (prefetch->catching_up == 0 && needs_threads(prefetch))
		launch(prefetch, JOBS_MAX + JOBS_WHEN_FULL,
		       prefetch->held >= HELD_MAX ? JOBS_WHEN_FULL : 1);
	/* Nothing runs if there is no thread to be had, or no need for one. */
	must_step = prefetch->running == 0 && event_count(&prefetch->news) == prefetch->news_seen;
	pthread_mutex_unlock(&prefetch->lock);
	if (must_step)
		prefetch_step(first);
	else
		event_wait(&prefetch->news, prefetch->news_seen);
}

bool prefetch_has_news(struct prefetch *prefetch)
{
	uint64_t count = event_count(&prefetch->news);

	if (count == prefetch->news_seen)
		return false;
	prefetch->news_seen = count;
	LIST_EACH (link, &prefetch->asking) {
		struct directory *directory = CONTAINER_OF(link, struct directory, asking_link);

		if (!lister_page_has_come(&directory->lister))
			continue;
		list_remove(link);
		end_turn(directory, list_page(directory, false));
	}
	return true;
}

int prefetch_take(struct prefetch *prefetch, struct batch **batch, nfsc_error *error)
{
	struct list *link = NULL;
	int result = 0;

	pthread_mutex_lock(&prefetch->lock);
	if (prefetch->end.code != 0)
		result = fail_again(error, &prefetch->end);
	else if ((link = list_take(&prefetch->arrivals)))
		*batch = CONTAINER_OF(link, struct batch, link);
	pthread_mutex_unlock(&prefetch->lock);
	return link ? 1 : result;
}
