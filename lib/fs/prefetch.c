#include "fs/prefetch.h"

#include "base/clock.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum {
	HELD_MAX = 128 * 1024,
	BATCH_WEIGHT = 16, /* in entries: an empty folder takes memory too */
	JOBS_MIN = 16,
	JOBS_MAX = 128,
	JOBS_WHEN_FULL = 16 /* the reader is waiting, and these folders are the next it needs */
};
/* About how long a server takes for a small folder, so that jobs times this fill a round trip. */
#define FOLDER_TIME (MILLISECOND / 50)

void prefetch_init(struct prefetch *prefetch, nfsc *scope, uint32_t flags)
{
	*prefetch = (struct prefetch){scope, flags, .lock = PTHREAD_MUTEX_INITIALIZER};
	event_init(&prefetch->news);
	list_init(&prefetch->asking);
	list_init(&prefetch->unlisted);
	list_init(&prefetch->all);
	list_init(&prefetch->arrivals);
}

static struct batch *batch_new(struct folder *folder)
{
	struct batch *batch = calloc(1, sizeof *batch);

	if (batch)
		batch->folder = folder;
	return batch;
}

void batch_free(struct batch *batch)
{
	if (!batch)
		return;
	batch->folder->prefetch->held -= batch->weight;
	listing_free(&batch->listing);
	nfsc_node_unref(batch->node);
	free(batch);
}

void folder_free(struct folder *folder)
{
	list_remove(&folder->link);
	list_remove(&folder->all_link);
	batch_free(folder->filling);
	batch_free(folder->arrived);
	lister_destroy(&folder->lister);
	nfsc_node_unref(folder->node);
	free(folder->failure);
	free(folder);
}

static struct pool *pool_of(const struct prefetch *prefetch)
{
	return &prefetch->client->session->pool;
}

static struct folder *folder_at(struct list *link)
{
	return CONTAINER_OF(link, struct folder, link);
}

void prefetch_destroy(struct prefetch *prefetch)
{
	nfsc_cancel(prefetch->client);
	pthread_mutex_lock(&prefetch->lock);
	LIST_EACH (link, &prefetch->unlisted)
		if (folder_at(link)->is_running &&
		    (!list_is_empty(&folder_at(link)->asking_link) ||
		     pool_withdraw(pool_of(prefetch), &folder_at(link)->job)))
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
		folder_free(CONTAINER_OF(link, struct folder, all_link));
	event_destroy(&prefetch->news);
	pthread_mutex_destroy(&prefetch->lock);
	nfsc_free(prefetch->client);
}

static bool is_sorted(const struct prefetch *prefetch)
{
	return prefetch->flags & NFSC_WALK_SORTED;
}

/* A failure that is not this folder's alone ends the walk. */
static void note_failure(struct folder *folder, nfsc_error *error)
{
	struct prefetch *prefetch = folder->prefetch;

	if (!error_ends_walk(error) && !(folder->failure = malloc(sizeof *error)))
		fail_memory(error);
	if (folder->failure) {
		*folder->failure = *error;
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

static int hand_over_page(struct folder *folder, nfsc_error *error)
{
	struct prefetch *prefetch = folder->prefetch;
	struct batch *next = batch_new(folder);

	if (!next)
		return fail_memory(error);
	pthread_mutex_lock(&prefetch->lock);
	announce(prefetch, folder->filling);
	pthread_mutex_unlock(&prefetch->lock);
	folder->filling = next;
	return 0;
}

/* Returns whether the folder has more. */
static bool list_page(struct folder *folder, bool may_block)
{
	struct prefetch *prefetch = folder->prefetch;
	struct batch *batch = folder->filling;
	nfsc_error error;
	int result = lister_next_page(&folder->lister, &batch->listing, may_block, &error);
	size_t weight = BATCH_WEIGHT + batch->listing.entries.count;

	prefetch->held += weight - batch->weight;
	batch->weight = weight;
	node_replace(&batch->node, nfsc_node_ref(folder->lister.node));
	if (is_sorted(prefetch) && !folder->is_catching_up &&
	    lister_has_restarted(&folder->lister)) {
		folder->is_catching_up = true;
		prefetch->catching_up++;
	}
	if (result == 0 && !folder->lister.is_done && !is_sorted(prefetch))
		result = hand_over_page(folder, &error);
	if (result < 0) {
		error_prefix(&error, "cannot list");
		note_failure(folder, &error);
	}
	return result > 0 || (result == 0 && !folder->lister.is_done);
}

/* After this the folder is the reader's, and may be freed at any moment. */
static void end_turn(struct folder *folder, bool has_more)
{
	struct prefetch *prefetch = folder->prefetch;
	struct batch *last = has_more ? NULL : folder->filling;

	if (last) {
		if (is_sorted(prefetch))
			listing_sort(&last->listing);
		last->is_last = true;
		folder->filling = NULL;
		lister_destroy(&folder->lister);
		prefetch->catching_up -= folder->is_catching_up;
	}
	pthread_mutex_lock(&prefetch->lock);
	folder->is_running = false;
	folder->is_listed = last != NULL;
	prefetch->running--;
	announce(prefetch, last);
	pthread_mutex_unlock(&prefetch->lock);
}

static void run_job(struct job *job)
{
	struct folder *folder = CONTAINER_OF(job, struct folder, job);
	bool has_more;

	do
		has_more = list_page(folder, true);
	while (has_more &&
	       (folder->prefetch->held < HELD_MAX || folder->is_awaited || folder->is_catching_up));
	end_turn(folder, has_more);
}

struct folder *prefetch_add(struct prefetch *prefetch, struct folder *parent, nfsc_node *node,
                            const char *path, struct list *after)
{
	size_t path_size = strlen(path) + 1;
	struct folder *folder = malloc(sizeof *folder + path_size);

	if (!folder)
		return NULL;
	*folder = (struct folder){.job.run = run_job,
	                          .prefetch = prefetch,
	                          .parent = parent,
	                          .node = nfsc_node_ref(node),
	                          .depth = parent ? parent->depth + 1 : 0,
	                          .unfinished = 1};
	memcpy(folder->path, path, path_size);
	lister_init(&folder->lister, prefetch->client, node, prefetch->flags);
	list_init(&folder->asking_link);
	list_insert_after(after, &folder->link);
	list_append(&prefetch->all, &folder->all_link);
	if ((folder->filling = batch_new(folder)))
		return folder;
	folder_free(folder);
	return NULL;
}

/* Under the lock. */
static void begin_turn(struct folder *folder)
{
	folder->is_running = true;
	folder->prefetch->running++;
}

void prefetch_step(struct folder *folder)
{
	pthread_mutex_lock(&folder->prefetch->lock);
	begin_turn(folder);
	pthread_mutex_unlock(&folder->prefetch->lock);
	end_turn(folder, list_page(folder, true));
}

/* One folder that is given only when whole has nothing to overlap with. */
static bool needs_threads(const struct prefetch *prefetch)
{
	return !is_sorted(prefetch) || (prefetch->flags & NFSC_WALK_RECURSIVE);
}

static bool is_idle(const struct folder *folder)
{
	return !folder->is_running && !folder->is_listed;
}

/* Under the lock. Starts the earliest idle folders, of the first `reach`, until `jobs` run. */
static void launch(struct prefetch *prefetch, unsigned jobs, size_t reach)
{
	LIST_EACH (link, &prefetch->unlisted) {
		struct folder *folder = folder_at(link);

		if (prefetch->running >= jobs || reach-- == 0)
			return;
		if (!is_idle(folder))
			continue;
		if (lister_send_first(&folder->lister, &prefetch->news))
			list_append(&prefetch->asking, &folder->asking_link);
		else if (pool_submit(pool_of(prefetch), &folder->job) < 0)
			return;
		begin_turn(folder);
	}
}

void prefetch_launch(struct prefetch *prefetch)
{
	int64_t jobs = rpc_service_round_trip(prefetch->client->session->server.nfs) / FOLDER_TIME;

	if (prefetch->held >= HELD_MAX || !needs_threads(prefetch))
		return;
	pthread_mutex_lock(&prefetch->lock);
	launch(prefetch, (unsigned)LESSER(GREATER(jobs, JOBS_MIN), JOBS_MAX), SIZE_MAX);
	pthread_mutex_unlock(&prefetch->lock);
}

/* Under the lock. While the reader pauses for a listing to catch up, that one must not idle. */
static struct folder *most_urgent(struct prefetch *prefetch)
{
	if (prefetch->catching_up > 0)
		LIST_EACH (link, &prefetch->unlisted)
			if (is_idle(folder_at(link)) && folder_at(link)->is_catching_up)
				return folder_at(link);
	return folder_at(prefetch->unlisted.next);
}

void prefetch_wait(struct prefetch *prefetch)
{
	struct folder *first;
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
		struct folder *folder = CONTAINER_OF(link, struct folder, asking_link);

		if (!lister_page_has_come(&folder->lister))
			continue;
		list_remove(link);
		end_turn(folder, list_page(folder, false));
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
