#include "walk/prefetch.h"

#include "base/clock.h"
#include "base/error.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
	HELD_MAX = 128 * 1024,
	PART_WEIGHT = 16, /* in entries: an empty directory takes memory too */
	JOBS_MIN = 16,
	JOBS_MAX = 256,
	JOBS_WHEN_FULL = 16 /* the reader is waiting, and these directories are the next it needs */
};
/* About how long a server takes for a small directory. Enough jobs run to fill a round trip. */
#define DIRECTORY_TIME (MILLISECOND / 50)

void prefetch_init(struct prefetch *prefetch, nfsc *scope, uint32_t flags)
{
	*prefetch = (struct prefetch){
		.client = scope, .flags = flags, .lock = PTHREAD_MUTEX_INITIALIZER};
	event_init(&prefetch->event);
	TAILQ_INIT(&prefetch->requested);
	TAILQ_INIT(&prefetch->unlisted);
	TAILQ_INIT(&prefetch->all);
	TAILQ_INIT(&prefetch->ready);
}

static struct part *part_new(struct directory *directory)
{
	struct part *part = calloc(1, sizeof *part);

	if (part)
		part->directory = directory;
	return part;
}

void part_free(struct part *part)
{
	if (!part)
		return;
	part->directory->prefetch->held -= part->weight;
	listing_free(&part->listing);
	nfsc_node_unref(part->node);
	free(part);
}

void parts_free(struct part_list *parts)
{
	struct part *part, *next;

	TAILQ_FOREACH_SAFE (part, parts, link, next)
		part_free(part);
}

void directory_free(struct directory *directory)
{
	TAILQ_REMOVE(&directory->prefetch->all, directory, all_link);
	part_free(directory->filling);
	part_free(directory->whole);
	lister_destroy(&directory->lister);
	nfsc_node_unref(directory->node);
	free(directory->failure);
	free(directory);
}

static struct pool *pool_of(const struct prefetch *prefetch)
{
	return &prefetch->client->server->pool;
}

void prefetch_destroy(struct prefetch *prefetch)
{
	struct directory *directory, *next;

	nfsc_cancel(prefetch->client);
	pthread_mutex_lock(&prefetch->lock);
	TAILQ_FOREACH (directory, &prefetch->unlisted, link)
		if (directory->is_running &&
		    (directory->is_requested || pool_withdraw(pool_of(prefetch), &directory->job)))
			prefetch->running--;
	while (prefetch->running > 0) {
		uint64_t seen = event_count(&prefetch->event);

		pthread_mutex_unlock(&prefetch->lock);
		event_wait_uninterrupted(&prefetch->event, seen);
		pthread_mutex_lock(&prefetch->lock);
	}
	pthread_mutex_unlock(&prefetch->lock);
	parts_free(&prefetch->ready);
	TAILQ_FOREACH_SAFE (directory, &prefetch->all, all_link, next)
		directory_free(directory);
	event_destroy(&prefetch->event);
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

static void publish(struct prefetch *prefetch, struct part *part)
{
	assert(pthread_mutex_trylock(&prefetch->lock) == EBUSY);
	if (part)
		TAILQ_INSERT_TAIL(&prefetch->ready, part, link);
	event_raise(&prefetch->event);
}

static int publish_page(struct directory *directory, nfsc_error *error)
{
	struct prefetch *prefetch = directory->prefetch;
	struct part *next = part_new(directory);

	if (!next)
		return fail_memory(error);
	pthread_mutex_lock(&prefetch->lock);
	publish(prefetch, directory->filling);
	pthread_mutex_unlock(&prefetch->lock);
	directory->filling = next;
	return 0;
}

/* Returns whether the directory has more. */
static bool list_page(struct directory *directory, bool may_block)
{
	struct prefetch *prefetch = directory->prefetch;
	struct part *part = directory->filling;
	nfsc_error error;
	int result = lister_next_page(&directory->lister, &part->listing, may_block, &error);
	size_t weight = PART_WEIGHT + part->listing.entries.count;

	prefetch->held += weight - part->weight;
	part->weight = weight;
	node_replace(&part->node, nfsc_node_ref(directory->lister.node));
	if (is_sorted(prefetch) && !directory->has_restarted && directory->lister.pass > 1) {
		directory->has_restarted = true;
		prefetch->restarted++;
	}
	if (result == 0 && !directory->lister.is_done && !is_sorted(prefetch))
		result = publish_page(directory, &error);
	if (result < 0) {
		error_prefix(&error, "cannot list");
		note_failure(directory, &error);
	}
	return result == LISTER_WOULD_BLOCK || (result == 0 && !directory->lister.is_done);
}

/* After this the directory is the reader's, and may be freed at any moment. */
static void mark_stopped(struct directory *directory, bool has_more)
{
	struct prefetch *prefetch = directory->prefetch;
	struct part *last = has_more ? NULL : directory->filling;

	if (last) {
		if (is_sorted(prefetch))
			listing_sort(&last->listing);
		last->is_last = true;
		directory->filling = NULL;
		lister_destroy(&directory->lister);
		prefetch->restarted -= directory->has_restarted;
	}
	pthread_mutex_lock(&prefetch->lock);
	directory->is_running = false;
	directory->is_listed = last != NULL;
	prefetch->running--;
	publish(prefetch, last);
	pthread_mutex_unlock(&prefetch->lock);
}

static void run_job(struct job *job)
{
	struct directory *directory = CONTAINER_OF(job, struct directory, job);
	bool has_more;

	do
		has_more = list_page(directory, true);
	while (has_more && (directory->prefetch->held < HELD_MAX || directory->is_awaited ||
	                    directory->has_restarted));
	mark_stopped(directory, has_more);
}

struct directory *prefetch_add(struct prefetch *prefetch, struct directory *parent, nfsc_node *node,
                               const char *path, struct directory *after)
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
	TAILQ_INSERT_TAIL(&prefetch->all, directory, all_link);
	if (!(directory->filling = part_new(directory))) {
		directory_free(directory);
		return NULL;
	}
	if (after)
		TAILQ_INSERT_AFTER(&prefetch->unlisted, after, directory, link);
	else
		TAILQ_INSERT_HEAD(&prefetch->unlisted, directory, link);
	return directory;
}

static void mark_running(struct directory *directory)
{
	assert(pthread_mutex_trylock(&directory->prefetch->lock) == EBUSY);
	assert(!directory->is_running && !directory->is_listed);
	directory->is_running = true;
	directory->prefetch->running++;
}

void prefetch_step(struct directory *directory)
{
	pthread_mutex_lock(&directory->prefetch->lock);
	mark_running(directory);
	pthread_mutex_unlock(&directory->prefetch->lock);
	mark_stopped(directory, list_page(directory, true));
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
static void start_idle(struct prefetch *prefetch, unsigned jobs, size_t reach)
{
	struct directory *directory;

	TAILQ_FOREACH (directory, &prefetch->unlisted, link) {
		if (prefetch->running >= jobs || reach-- == 0)
			return;
		if (!is_idle(directory))
			continue;
		directory->is_requested = lister_send_first(&directory->lister, &prefetch->event);
		if (directory->is_requested)
			TAILQ_INSERT_TAIL(&prefetch->requested, directory, requested_link);
		else if (pool_submit(pool_of(prefetch), &directory->job) < 0)
			return;
		mark_running(directory);
	}
}

void prefetch_start(struct prefetch *prefetch)
{
	struct proto_route route = client_route(prefetch->client, NULL);
	int64_t jobs = proto_round_trip(&route) / DIRECTORY_TIME;

	if (prefetch->held >= HELD_MAX || !needs_threads(prefetch))
		return;
	pthread_mutex_lock(&prefetch->lock);
	start_idle(prefetch, (unsigned)LESSER(GREATER(jobs, JOBS_MIN), JOBS_MAX), SIZE_MAX);
	pthread_mutex_unlock(&prefetch->lock);
}

/* Under the lock. The reader pauses until each restarted listing is whole, so those come first. */
static struct directory *most_urgent(struct prefetch *prefetch)
{
	struct directory *directory;

	if (prefetch->restarted > 0)
		TAILQ_FOREACH (directory, &prefetch->unlisted, link)
			if (is_idle(directory) && directory->has_restarted)
				return directory;
	return TAILQ_FIRST(&prefetch->unlisted);
}

void prefetch_wait(struct prefetch *prefetch)
{
	struct directory *first;
	bool must_step;

	pthread_mutex_lock(&prefetch->lock);
	first = most_urgent(prefetch);
	first->is_awaited = is_sorted(prefetch) && prefetch->restarted == 0;
	if (prefetch->restarted == 0 && needs_threads(prefetch))
		start_idle(prefetch, JOBS_MAX + JOBS_WHEN_FULL,
		           prefetch->held >= HELD_MAX ? JOBS_WHEN_FULL : 1);
	/* Nothing runs if there is no thread to be had, or no need for one. */
	must_step = prefetch->running == 0 && event_count(&prefetch->event) == prefetch->event_seen;
	pthread_mutex_unlock(&prefetch->lock);
	if (must_step)
		prefetch_step(first);
	else
		event_wait(&prefetch->event, prefetch->event_seen);
}

bool prefetch_poll(struct prefetch *prefetch)
{
	uint64_t count = event_count(&prefetch->event);
	struct directory *directory, *next;

	if (count == prefetch->event_seen)
		return false;
	prefetch->event_seen = count;
	TAILQ_FOREACH_SAFE (directory, &prefetch->requested, requested_link, next) {
		if (!lister_page_has_come(&directory->lister))
			continue;
		TAILQ_REMOVE(&prefetch->requested, directory, requested_link);
		directory->is_requested = false;
		mark_stopped(directory, list_page(directory, false));
	}
	return true;
}

int prefetch_take(struct prefetch *prefetch, struct part **part, nfsc_error *error)
{
	int result = 0;

	pthread_mutex_lock(&prefetch->lock);
	if (prefetch->end.code != 0)
		result = fail_again(error, &prefetch->end);
	else if ((*part = TAILQ_FIRST(&prefetch->ready)))
		TAILQ_REMOVE(&prefetch->ready, *part, link);
	pthread_mutex_unlock(&prefetch->lock);
	return result;
}
