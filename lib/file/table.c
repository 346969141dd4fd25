/* Finding the shared state by file handle, for open files and for the layers below. */
#include "base/attrs.h"
#include "file/file.h"
#include "file/tend.h"

#include <stdlib.h>

static struct shared_list *bucket_of(struct writers *table, const nfsc_handle *handle)
{
	return &table->buckets[writers_bucket(handle)];
}

/* Under the table's lock. */
static struct shared_file *search(struct writers *table, const nfsc_handle *handle)
{
	struct shared_file *shared;

	LIST_FOREACH (shared, bucket_of(table, handle), table_link)
		if (handle_equals(&shared->handle, handle))
			return shared;
	return NULL;
}

/* Gives a reference, or NULL if no such file is open. */
static struct shared_file *find(struct writers *table, const nfsc_handle *handle)
{
	struct shared_file *shared;

	pthread_mutex_lock(&table->lock);
	if ((shared = search(table, handle)))
		shared->references++;
	pthread_mutex_unlock(&table->lock);
	return shared;
}

static int flush(nfsc *client, const nfsc_handle *handle, bool heeds_failures, nfsc_error *error)
{
	struct shared_file *shared = find(&client->server->writers, handle);
	struct flush request = {.kind = heeds_failures ? FLUSH_BEFORE_CHANGE : FLUSH_ALL};
	int result;

	if (!shared)
		return 0;
	result = writer_flush(shared, client, &request, error);
	shared_unref(shared);
	return result < 0 ? result : request.has_found_writes;
}

static void wake(struct writers *table)
{
	struct shared_file *shared;

	pthread_mutex_lock(&table->lock);
	for (size_t i = 0; i < WRITERS_BUCKETS; i++)
		LIST_FOREACH (shared, &table->buckets[i], table_link)
			event_raise(&shared->event);
	pthread_mutex_unlock(&table->lock);
}

static void note(struct writers *table, const nfsc_handle *handle, const nfsc_attrs *attrs,
                 int64_t started_at)
{
	struct shared_file *shared = find(table, handle);

	if (!shared)
		return;
	shared_lock(shared);
	if (attrs)
		shared_note_attrs(shared, attrs, started_at);
	else
		shared_forget(shared);
	shared_unlock(shared);
	shared_unref(shared);
}

/* Under the table's lock. */
static struct shared_file *add(struct writers *table, const nfsc_node *node)
{
	static const struct writer_hooks hooks = {.flush = flush, .wake = wake, .note = note};
	struct shared_file *shared = malloc(sizeof *shared);

	if (!shared)
		return NULL;
	*shared = (struct shared_file){.server = node->server,
	                               .handle = node->handle,
	                               .lock = PTHREAD_MUTEX_INITIALIZER,
	                               .size = node->attrs.size,
	                               .attrs = node->attrs};
	event_init(&shared->event);
	LIST_INSERT_HEAD(bucket_of(table, &node->handle), shared, table_link);
	if (table->count++ == 0)
		table->hooks = &hooks;
	return shared;
}

struct shared_file *shared_open(const nfsc_node *node)
{
	struct writers *table = &node->server->writers;
	struct shared_file *shared;

	pthread_mutex_lock(&table->lock);
	if ((shared = search(table, &node->handle)) || (shared = add(table, node)))
		shared->references++;
	pthread_mutex_unlock(&table->lock);
	return shared;
}

void shared_unref(struct shared_file *shared)
{
	struct writers *table = &shared->server->writers;
	bool is_last;

	pthread_mutex_lock(&table->lock);
	if ((is_last = --shared->references == 0)) {
		LIST_REMOVE(shared, table_link);
		if (shared->has_tended_link)
			LIST_REMOVE(shared, tended_link);
	}
	if (is_last && --table->count == 0) {
		table->hooks = NULL;
		tend_stop(shared->server);
	}
	pthread_mutex_unlock(&table->lock);
	if (!is_last)
		return;
	event_destroy(&shared->event);
	pthread_mutex_destroy(&shared->lock);
	free(shared);
}

void shared_move(struct shared_file *shared, const nfsc_handle *handle)
{
	struct writers *table = &shared->server->writers;

	pthread_mutex_lock(&table->lock);
	if (!search(table, handle)) {
		shared->handle = *handle;
		LIST_REMOVE(shared, table_link);
		LIST_INSERT_HEAD(bucket_of(table, handle), shared, table_link);
	}
	pthread_mutex_unlock(&table->lock);
}
