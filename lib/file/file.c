/* An open file's life and attributes. */
#include "file/file.h"

#include "base/attrs.h"
#include "base/error.h"
#include "names/attrs.h"
#include "names/stale.h"

#include <stdlib.h>

nfsc_file *file_new(nfsc *client, nfsc_node *node, uint32_t flags)
{
	nfsc_file *file = malloc(sizeof *file);
	struct shared_file *shared = file ? shared_open(node) : NULL;

	if (!shared) {
		free(file);
		return NULL;
	}
	*file = (nfsc_file){.client = client_ref(client),
	                    .node = nfsc_node_ref(node),
	                    .shared = shared,
	                    .flags = flags,
	                    .opened = node->attrs,
	                    .handle = node->handle,
	                    .read_end = UINT64_MAX};
	reader_init(file);
	writer_init(file);
	shared_lock(shared);
	LIST_INSERT_HEAD(&shared->files, file, files_link);
	if (flags & NFSC_WRITE)
		LIST_INSERT_HEAD(&shared->writers, file, writers_link);
	shared_unlock(shared);
	return file;
}

void nfsc_abandon(nfsc_file *file)
{
	if (!file || server_is_inherited(file->client->server))
		return;
	writer_destroy(file);
	shared_lock(file->shared);
	LIST_REMOVE(file, files_link);
	if (file->flags & NFSC_WRITE)
		LIST_REMOVE(file, writers_link);
	shared_unlock(file->shared);
	reader_destroy(file);
	if (file->state) {
		struct proto_route route = file_route(file, file->client);

		proto_close(&route, file->state);
	}
	shared_unref(file->shared);
	nfsc_node_unref(file->node);
	nfsc_free(file->client);
	free(file);
}

int file_flush(nfsc_file *file, enum flush_kind kind, nfsc_error *error)
{
	int result = server_check(file->client->server, error);
	struct flush flush = {.kind = kind, .file = file};
	nfsc_error failure;

	if (result < 0 || writer_flush(file->shared, file->client, &flush, &failure) == 0)
		return result;
	error_prefix(&failure, "cannot write");
	return fail_again(error, &failure);
}

int nfsc_close(nfsc_file *file, nfsc_error *error)
{
	int result =
		file && (file->flags & NFSC_WRITE) ? file_flush(file, FLUSH_TO_CLOSE, error) : 0;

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
	int result = client_check(file->client, error);

	return result < 0 || !needed ? result : file_check_not_lost(file, error);
}

int file_fail_version(const char *what, const char *version, nfsc_error *error)
{
	nfsc_error failure;

	error_format(&failure, ENOTSUP, "%s needs NFSv%s, and this client speaks NFSv3", what,
	             version);
	error_hint(&failure, "if the server has it, give the option version=%s", version);
	return fail_again(error, &failure);
}

nfsc_handle file_handle(nfsc_file *file)
{
	nfsc_handle handle;

	shared_lock(file->shared);
	handle = file->handle;
	shared_unlock(file->shared);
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

void file_note_read(nfsc_file *file, bool is_vouched)
{
	file->read_at = clock_now();
	file->reads =
		is_vouched && file->reads != READS_UNVOUCHED ? READS_VOUCHED : READS_UNVOUCHED;
}

void file_note_attrs(nfsc_file *file, const nfsc_attrs *attrs, int64_t started_at)
{
	shared_lock(file->shared);
	shared_note_attrs(file->shared, attrs, started_at);
	shared_unlock(file->shared);
}

int file_find_again(nfsc_file *file, nfsc *client, nfsc_error *error)
{
	nfsc_node *found = NULL;
	enum node_proof proof = file->flags & NFSC_WRITE ? PROOF_SAME_HANDLE : PROOF_UNCHANGED;
	int result = node_find_again(client, file->node, proof, &file->opened, &found, error);

	if (result == 0) {
		shared_lock(file->shared);
		file->handle = found->handle;
		shared_move(file->shared, &found->handle);
		shared_unlock(file->shared);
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
	return result;
}

int file_refresh(nfsc_file *file, nfsc *client, nfsc_attrs *attrs, nfsc_error *error)
{
	int64_t started_at = clock_now();
	int result = exchange_attrs(file, client, NULL, attrs, error);

	/* A handle that was renewed may lead the observer to another shared state. */
	if (result == 0)
		file_note_attrs(file, attrs, started_at);
	return result;
}

/*
 * A server's size that falls short of writes which it has taken means that it has lost them, or
 * that another client has truncated the file. A COMMIT tells which.
 */
static int ask_for_size(nfsc_file *file, uint64_t taken_end, nfsc_attrs *attrs, nfsc_error *error)
{
	nfsc_error failure;
	int result = file_refresh(file, file->client, attrs, &failure);

	if (result == 0 && attrs->size < taken_end &&
	    (result = file_flush(file, FLUSH_ALL, &failure)) == 0)
		result = file_refresh(file, file->client, attrs, &failure);
	if (result == 0)
		return 0;
	error_prefix(&failure, "cannot examine");
	return fail_again(error, &failure);
}

int file_peek(nfsc_file *file, nfsc_attrs *attrs, nfsc_error *error)
{
	struct shared_file *shared = file->shared;
	bool is_known;
	int result;

	shared_lock(shared);
	is_known =
		writer_any_is_in_flight(shared) && shared_knows_since(shared, shared->resized_at);
	*attrs = shared->attrs;
	/* A size that was asked for before a truncation ended is not taken in. */
	for (int64_t resized_at; !is_known; is_known = resized_at == shared->resized_at) {
		uint64_t taken_end = writer_end(shared, PIECE_UNSTABLE);

		resized_at = shared->resized_at;
		shared_unlock(shared);
		if ((result = ask_for_size(file, taken_end, attrs, error)) < 0)
			return result;
		shared_lock(shared);
	}
	attrs->size = GREATER(shared->size, writer_end(shared, PIECE_FILLING));
	shared_unlock(shared);
	return 0;
}

int nfsc_file_peek(nfsc_file *file, nfsc_attrs *attrs, nfsc_error *error)
{
	int result = file && attrs ? file_check(file, 0, 0, error) : FAIL_MISUSE(error);

	return result < 0 ? result : file_peek(file, attrs, error);
}

int nfsc_file_forget(nfsc_file *file, nfsc_error *error)
{
	int result = file ? server_check(file->client->server, error) : FAIL_MISUSE(error);
	nfsc_file *each;

	if (result < 0)
		return result;
	shared_lock(file->shared);
	shared_forget(file->shared);
	LIST_FOREACH (each, &file->shared->files, files_link)
		reader_drop(each);
	shared_unlock(file->shared);
	return 0;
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
	return file ? file_flush(file, FLUSH_ALL, error) : FAIL_MISUSE(error);
}

int nfsc_file_send(nfsc_file *file, nfsc_error *error)
{
	return file ? file_flush(file, FLUSH_TO_SERVER, error) : FAIL_MISUSE(error);
}

int nfsc_file_set_original(nfsc_file *file, int fd, nfsc_error *error)
{
	int result = file_check(file, NFSC_WRITE, 0, error);

	if (result < 0)
		return result;
	shared_lock(file->shared);
	result = writer_is_dirty(file) ? FAIL_USAGE(error, "the file has writes in progress")
	                               : original_open(&file->writer.original, fd, error);
	shared_unlock(file->shared);
	return result;
}

nfsc_node *nfsc_file_node(const nfsc_file *file)
{
	return file ? file->node : NULL;
}

const nfsc_attrs *nfsc_file_attrs(const nfsc_file *file)
{
	return file ? &file->opened : NULL;
}

/* Under the lock. Unless the reads are vouched for, only a later call's attributes count. */
static bool has_later_attrs(nfsc_file *file)
{
	struct shared_file *shared = file->shared;
	int64_t read_at = file->reads == READS_VOUCHED ? 0 : file->read_at;

	return file->writer.failure.code == 0 && !writer_any_is_dirty(shared) &&
	       shared_knows_since(shared, GREATER(read_at, shared->altered_at));
}

int nfsc_check_unchanged(nfsc_file *file, nfsc_error *error)
{
	int result = file_check(file, 0, 0, error);
	bool has_changed, must_ask;
	nfsc_attrs now;

	if (result < 0)
		return result;
	shared_lock(file->shared);
	has_changed = file->has_changed;
	must_ask = !has_changed && !has_later_attrs(file);
	now = file->shared->attrs;
	shared_unlock(file->shared);
	if (must_ask && (result = nfsc_fstat(file, &now, error)) < 0)
		return result;
	/* One who checks again wants a new answer. */
	shared_lock(file->shared);
	file->read_at = clock_now();
	file->reads = READS_NONE;
	shared_unlock(file->shared);
	if (has_changed || !attrs_match(&now, &file->opened))
		return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE,
		               "cannot read: the file changed meanwhile");
	return 0;
}
