/*
 * The replies to NFSv4's compounds. The first byte picks an entry of the back end. Then come the
 * results of its calls, each as opaque data; a call for which none is left is cancelled. Under
 * FUZZ_SEEDS, the entry must succeed if the first byte's top bit is set, and otherwise fail.
 *
 * The linker sends the library's calls here, so none reaches a socket, and no thread starts.
 */
#include "fuzz.h"

#include "nfs4/ops.h"
#include "nfs4/session.h"
#include "proto/exports.h"
#include "rpc/engine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MUST_SUCCEED = 0x80, READ_SIZE = 64, COPY_SIZE = 100, NAMES = 3 };

static const nfsc_handle handle = {.size = 4, .bytes = "file"};
static const struct component names[NAMES] = {
	{.name = "a", .length = 1}, {.name = "b", .length = 1}, {.name = "c", .length = 1}};
static const struct proto_name where = {.directory = &handle, .name = {.name = "a", .length = 1}};
static struct input replies;

void __real_rpc_call_start(struct rpc_call *call, const struct rpc_request *request,
                           xdrproc_t encode, const void *arguments);
void __wrap_rpc_call_start(struct rpc_call *call, const struct rpc_request *request,
                           xdrproc_t encode, const void *arguments);
int __wrap_manager_wake(struct session *session, nfsc_error *error);

/* A cancelled call ends at once; its outcome is then replaced. */
void __wrap_rpc_call_start(struct rpc_call *call, const struct rpc_request *request,
                           xdrproc_t encode, const void *arguments)
{
	static const struct rpc_caller cancelled = {.cancelled = true};
	struct rpc_outcome *outcome = &call->outcome;
	struct rpc_request unsent = *request;
	struct input results = take_opaque(&replies, replies.size);

	unsent.caller = &cancelled;
	__real_rpc_call_start(call, &unsent, encode, arguments);
	REQUIRE(rpc_call_wait(call, NULL) == -ECANCELED);
	if (replies.ran_out)
		return;
	*outcome = (struct rpc_outcome){.sent = true, .from_reserved_port = true};
	REQUIRE(slice_allocate(&outcome->results, &engine_of(call)->buffers, results.size) == 0);
	memcpy(outcome->results.bytes, results.bytes, results.size);
}

int __wrap_manager_wake(struct session *session, nfsc_error *error)
{
	(void)session, (void)error;
	return 0;
}

static void require_attrs(const nfsc_attrs *attrs)
{
	REQUIRE(attrs->type >= NFSC_TYPE_FILE && attrs->type <= NFSC_TYPE_FIFO);
	REQUIRE(attrs->mode <= 07777 && attrs->size <= INT64_MAX);
	REQUIRE(attrs->mtime.nanoseconds < 1000000000);
}

static void require_file(const struct proto_file *file)
{
	REQUIRE(file->handle.size > 0 && file->handle.size <= NFSC_HANDLE_MAX);
	require_attrs(&file->attrs);
}

static int try_session(const struct proto_route *route, nfsc_error *error)
{
	struct session *session = session_of(route);
	int result = session_establish(session, error);

	if (result == 0) {
		REQUIRE(session->slots.count > 0 && session->slots.count <= SLOTS_MAX);
		REQUIRE(session_read_max(session) > 0 && session_write_max(session) > 0);
		REQUIRE(session_read_max(session) < session->response_max);
		REQUIRE(session_write_max(session) < session->request_max);
	}
	return result;
}

static int try_getattr(const struct proto_route *route, nfsc_error *error)
{
	nfsc_attrs attrs;
	int result = nfs4_ops.getattr(route, &handle, &attrs, error);

	if (result == 0)
		require_attrs(&attrs);
	return result;
}

static int try_lookup(const struct proto_route *route, nfsc_error *error)
{
	struct proto_file found[NAMES];
	struct proto_root root;
	size_t count = NAMES;
	int result;

	REQUIRE(nfs4_ops.root(route, "/", PROTO_ROOT_KNOWN, &root, error) == 0);
	result = nfs4_ops.lookup(route, &root.handle, names, &count, found, error);
	REQUIRE(count <= NAMES && (result < 0 || count > 0));
	for (size_t i = 0; i < count; i++) {
		require_file(&found[i]);
		REQUIRE(i + 1 == count || found[i].attrs.type == NFSC_TYPE_DIRECTORY);
	}
	return result;
}

static int try_readlink(const struct proto_route *route, nfsc_error *error)
{
	char *target = NULL;
	int result = nfs4_ops.readlink(route, &handle, &target, error);

	REQUIRE(result < 0 || strlen(target) <= PROTO_TARGET_MAX);
	free(target);
	return result;
}

static int try_list(const struct proto_route *route, nfsc_error *error)
{
	struct proto_call *call =
		nfs4_ops.start_list(route, &(struct proto_list){.handle = &handle, .size = 4096});
	struct proto_entry entry = {.eof = false};
	struct proto_page page = {.has_next_cookie = false};
	uint64_t cookie = 0;
	int result;

	REQUIRE(call);
	result = nfs4_ops.finish_list(call, &page, error);
	while (result >= 0 && (result = nfs4_ops.next_entry(call, &entry, error)) > 0) {
		REQUIRE(entry.name.length > 0 && entry.name.length <= PROTO_NAME_MAX);
		REQUIRE(!memchr(entry.name.name, '/', entry.name.length));
		REQUIRE(!memchr(entry.name.name, '\0', entry.name.length));
		if (entry.attrs.type != 0)
			require_attrs(&entry.attrs);
		cookie = entry.cookie;
	}
	REQUIRE(result < 0 || !page.has_next_cookie || (!entry.eof && page.next_cookie == cookie));
	nfs4_ops.release(call);
	return result;
}

static int try_exports(const struct proto_route *route, nfsc_error *error)
{
	const struct exports *exports;
	int result = exports_of(route, &exports, error);

	for (size_t i = 0; result == 0 && i < exports->items.count; i++) {
		const char *path = exports_get(exports, i)->public.path;

		REQUIRE(path[0] == '/' && !strstr(path, "//") && !strstr(path, "/../"));
	}
	return result;
}

static int try_read(const struct proto_route *route, void *state, nfsc_error *error)
{
	struct proto_call *call = nfs4_ops.start_read(
		route, &(struct proto_io){.handle = &handle, .state = state, .size = READ_SIZE});
	uint8_t copy[READ_SIZE];
	struct proto_io_result read;
	int result;

	REQUIRE(call);
	if ((result = nfs4_ops.finish_io(call, &read, error)) == 0) {
		REQUIRE(read.count == read.data.size && read.count <= READ_SIZE);
		if (read.count > 0)
			memcpy(copy, read.data.bytes, read.count);
	}
	nfs4_ops.release(call);
	return result;
}

static int try_locks(const struct proto_route *route, void *state, nfsc_error *error)
{
	struct proto_lock lock = {.offset = 1, .length = 2, .kind = PROTO_EXCLUSIVE};
	int result = nfs4_ops.test_lock(route, state, &lock, error);

	REQUIRE(lock.kind <= PROTO_EXCLUSIVE);
	return result < 0 ? result : nfs4_ops.lock(route, state, &lock, error);
}

static int try_extents(const struct proto_route *route, void *state, nfsc_error *error)
{
	const struct proto_position at = {.handle = &handle, .state = state, .offset = 2};
	uint64_t found, copied;
	int result = nfs4_ops.seek(route, at, PROTO_DATA, &found, error);

	if (result < 0)
		return result;
	REQUIRE(found >= at.offset);
	result = nfs4_ops.copy(route, at, at, COPY_SIZE, &copied, error);
	REQUIRE(result < 0 || copied <= COPY_SIZE);
	return result;
}

/* Creates a file, and goes on with it. */
static int try_file(const struct proto_route *route, nfsc_error *error)
{
	const struct proto_open request = {.where = where, .flags = NFSC_READ | NFSC_WRITE};
	struct proto_file file;
	bool replayed = false;
	void *state;
	int result = nfs4_ops.open(route, &request, &file, &state, &replayed, error);

	if (result < 0)
		return result;
	require_file(&file);
	if ((result = try_read(route, state, error)) == 0 &&
	    (result = try_extents(route, state, error)) == 0)
		result = try_locks(route, state, error);
	nfs4_ops.close(route, state);
	return result;
}

static int try_xattrs(const struct proto_route *route, nfsc_error *error)
{
	struct proto_bytes list, value = {.size = 0};
	int result = nfs4_ops.list_xattrs(route, &handle, &list, error);

	REQUIRE(list.size == 0 || (list.bytes[0] != '\0' && list.bytes[list.size - 1] == '\0'));
	if (result == 0 && (result = nfs4_ops.get_xattr(route, &handle, "a", &value, error)) == 0)
		REQUIRE(value.bytes[value.size] == '\0');
	free(list.bytes);
	free(value.bytes);
	return result;
}

static int try_get_acl(const struct proto_route *route, nfsc_error *error)
{
	nfsc_attrs after;
	nfsc_acl *acl;
	int result = nfs4_ops.get_acl(route, &(struct proto_file){.handle = handle}, &acl, &after,
	                              error);

	REQUIRE(!acl || (result == 0 && acl->model == NFSC_ACL_NFS4 && acl->count > 0));
	free(acl);
	return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static int (*const entries[])(const struct proto_route *, nfsc_error *) = {
		try_session, try_getattr, try_lookup, try_readlink, try_list,
		try_exports, try_file,    try_xattrs, try_get_acl};
	static const struct rpc_settings settings = {.host = "127.0.0.1", .resvport = RESVPORT_NO};
	static const struct rpc_caller caller;
	struct proto_server server = {
		.ops = &nfs4_ops, .settings = &settings, .engine = rpc_engine_new(&settings)};
	struct proto_route route = {.ops = &nfs4_ops, .server = &server, .caller = &caller};
	struct proto_root root;
	nfsc_error error;
	uint64_t choice;
	int result;

	replies = (struct input){.bytes = data, .size = size};
	choice = take_number(&replies, 1);
	REQUIRE(server.engine && proto_server_open(&server) == 0);
	REQUIRE(nfs4_ops.root(&route, "/", PROTO_ROOT_KNOWN, &root, &error) == 0);
	route.sys_auth = server.anonymous;
	route = proto_route_to(&route, root.export);
	session_of(&route)->auth = rpc_auth_ref(server.anonymous);
	if ((result = entries[choice % MUST_SUCCEED % COUNT_OF(entries)](&route, &error)) < 0)
		require_error(result, &error);
	REQUIRE(!getenv("FUZZ_SEEDS") || (result == 0) == (choice >= MUST_SUCCEED));
	nfs4_ops.take_leave(&server);
	rpc_engine_free(server.engine);
	proto_server_close(&server);
	return 0;
}
