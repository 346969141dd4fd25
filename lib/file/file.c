/* An open file's life and attributes. */
#include "file/file.h"

#include "base/attrs.h"
#include "base/clock.h"
#include "base/error.h"
#include "file/writers.h"
#include "names/attrs.h"
#include "names/stale.h"

#include <stdlib.h>

nfsc_file *file_new(nfsc *client, nfsc_node *node, uint32_t flags)
{
	nfsc_file *file = malloc(sizeof *file);

	if (!file)
		return NULL;
	*file = (nfsc_file){.references = 1,
	                    .client = client_ref(client),
	                    .node = nfsc_node_ref(node),
	                    .flags = flags,
	                    .opened = node->attrs,
	                    .lock = PTHREAD_MUTEX_INITIALIZER,
	                    .handle = node->handle,
	                    .size = node->attrs.size,
	                    .read_end = UINT64_MAX};
	event_init(&file->event);
	reader_init(file);
	writer_init(file);
	if (flags & NFSC_WRITE)
		writers_add(&client->server->writers, file);
	return file;
}

void file_unref(nfsc_file *file)
{
	if (atomic_fetch_sub(&file->references, 1) != 1)
		return;
	reader_destroy(file);
	writer_destroy(file);
	if (file->state) {
		struct proto_route route = file_route(file, file->client);

		proto_close(&route, file->state);
	}
	event_destroy(&file->event);
	pthread_mutex_destroy(&file->lock);
	nfsc_node_unref(file->node);
	nfsc_free(file->client);
	free(file);
}

void nfsc_abandon(nfsc_file *file)
{
	struct server *server = file ? file->client->server : NULL;

	if (!file || server_is_inherited(server))
		return;
	if (file->flags & NFSC_WRITE)
		writers_remove(&server->writers, file);
	file_unref(file);
}

int nfsc_close(nfsc_file *file, nfsc_error *error)
{
	int result = file && (file->flags & NFSC_WRITE) ? nfsc_fsync(file, error) : 0;

	nfsc_abandon(file);
	return result;
}

int file_check(const nfsc_file *file, uint32_t needed, uint64_t offset, nfsc_error *error)
{
	if (!file)
		return FAIL_USAGE(error, "the file is null");
	if ((file->flags & needed) != needed)
		return FAIL_AS(error, NFSC_KIND_USAGE, EBADF, "the file is not open for %s",
		               needed == NFSC_READ ? "reading" : "writing");
	if (offset > INT64_MAX)
		return FAIL_AS(error, NFSC_KIND_USAGE, EOVERFLOW, "the offset is past 2^63 - 1");
	return client_check(file->client, error);
}

nfsc_handle file_handle(nfsc_file *file)
{
	nfsc_handle handle;

	pthread_mutex_lock(&file->lock);
	handle = file->handle;
	pthread_mutex_unlock(&file->lock);
	return handle;
}

struct proto_route file_route(const nfsc_file *file, nfsc *client)
{
	return client_route(client, file->node->mount);
}

static int64_t round_trip_of(const nfsc_file *file)
{
	struct proto_route route = client_route(file->client, NULL);

	return proto_round_trip(&route);
}

struct flow_plan file_plan(const nfsc_file *file, struct flow *flow, size_t piece_max)
{
	return flow_plan(flow, round_trip_of(file), piece_max);
}

void file_measure(const nfsc_file *file, struct flow *flow, struct flow_mark mark,
                  const struct proto_io_result *reply)
{
	flow_note(flow, mark, reply->count,
	          (struct flow_times){.now = clock_now(),
	                              .latency = reply->latency,
	                              .round_trip = round_trip_of(file)});
}

void file_wait(nfsc_file *file, uint64_t seen)
{
	file_assert_locked(file);
	pthread_mutex_unlock(&file->lock);
	event_wait(&file->event, seen);
	pthread_mutex_lock(&file->lock);
}

int file_find_again(nfsc_file *file, nfsc *client, nfsc_error *error)
{
	nfsc_node *found = NULL;
	enum node_proof proof = file->flags & NFSC_WRITE ? PROOF_SAME_HANDLE : PROOF_UNCHANGED;
	int result = node_find_again(client, file->node, proof, &file->opened, &found, error);

	if (result == 0) {
		pthread_mutex_lock(&file->lock);
		file->handle = found->handle;
		pthread_mutex_unlock(&file->lock);
	}
	nfsc_node_unref(found);
	return result;
}

/* Sets attributes or, with no `change`, gets them. */
static int call_on_handle(nfsc_file *file, nfsc *client, const nfsc_change *change,
                          nfsc_attrs *attrs, nfsc_error *error)
{
	nfsc_handle handle = file_handle(file);

	if (change)
		return attrs_change(client, file->node->mount, &handle, file->state, change, attrs,
		                    error);
	return node_getattr(client, file->node->mount, &handle, attrs, error);
}

static int exchange_attrs(nfsc_file *file, nfsc *client, const nfsc_change *change,
                          nfsc_attrs *attrs, nfsc_error *error)
{
	int result = call_on_handle(file, client, change, attrs, error);

	if (result == -ESTALE && (result = file_find_again(file, client, error)) == 0)
		result = call_on_handle(file, client, change, attrs, error);
	pthread_mutex_lock(&file->lock);
	if ((result == 0 || change) && attrs->type != 0)
		file->size = attrs->size;
	if (change && (change->set & NFSC_SET_SIZE))
		reader_invalidate(file);
	pthread_mutex_unlock(&file->lock);
	return result;
}

int file_refresh(nfsc_file *file, nfsc *client, nfsc_attrs *attrs, nfsc_error *error)
{
	return exchange_attrs(file, client, NULL, attrs, error);
}

static int flush_and_exchange(nfsc_file *file, const nfsc_change *change, nfsc_attrs *attrs,
                              nfsc_error *error)
{
	int result = nfsc_fsync(file, error);
	nfsc_error failure;

	if (result < 0 || exchange_attrs(file, file->client, change, attrs, &failure) == 0)
		return result;
	error_prefix(&failure, change ? "cannot set attributes" : "cannot examine");
	return fail_again(error, &failure);
}

int nfsc_fstat(nfsc_file *file, nfsc_attrs *attrs, nfsc_error *error)
{
	return attrs ? flush_and_exchange(file, NULL, attrs, error) : FAIL_MISUSE(error);
}

int nfsc_fsetattr(nfsc_file *file, const nfsc_change *change, nfsc_error *error)
{
	nfsc_attrs after;
	int result =
		change ? file_check(file, change->set & NFSC_SET_SIZE ? NFSC_WRITE : 0, 0, error)
		       : FAIL_MISUSE(error);

	return result < 0 ? result : flush_and_exchange(file, change, &after, error);
}

int nfsc_ftruncate(nfsc_file *file, uint64_t size, nfsc_error *error)
{
	return nfsc_fsetattr(file, &(nfsc_change){.set = NFSC_SET_SIZE, .size = size}, error);
}

int nfsc_fsync(nfsc_file *file, nfsc_error *error)
{
	int result = file ? server_check(file->client->server, error) : FAIL_MISUSE(error);
	nfsc_error failure;

	if (result < 0 || writer_flush(file, file->client, &failure) >= 0)
		return result;
	error_prefix(&failure, "cannot write");
	return fail_again(error, &failure);
}

nfsc_node *nfsc_file_node(const nfsc_file *file)
{
	return file ? file->node : NULL;
}

const nfsc_attrs *nfsc_file_attrs(const nfsc_file *file)
{
	return file ? &file->opened : NULL;
}

int nfsc_check_unchanged(nfsc_file *file, nfsc_error *error)
{
	int result = file_check(file, 0, 0, error);
	bool has_changed;
	nfsc_attrs now;

	if (result < 0)
		return result;
	pthread_mutex_lock(&file->lock);
	has_changed = file->has_changed;
	pthread_mutex_unlock(&file->lock);
	/* A READ's attributes may be older than its bytes, so a later call must confirm them. */
	if (!has_changed) {
		if ((result = nfsc_fstat(file, &now, error)) < 0)
			return result;
		has_changed = !attrs_match(&now, &file->opened);
	}
	if (has_changed)
		return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE,
		               "cannot read: the file changed meanwhile");
	return 0;
}
