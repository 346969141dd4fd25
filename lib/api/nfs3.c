/* The public face of the 22 procedures: nfsclient/nfs3.h. */
#include "base/error.h"
#include "client/client.h"
#include "nfs3/call.h"
#include "nfs3/convert.h"
#include "nfs3/ops.h"
#include "proto/change.h"

#include <string.h>

/* One call, from its checks to its report. */
struct exchange {
	nfsc *client;
	uint32_t flags;
	nfsc_nfs3_head *head;
	int result;
	bool has_started;
	struct nfs_call call;
	nfsc_error error;
};

/* Every reply starts with its head. */
static void begin_sized(struct exchange *x, nfsc *client, uint32_t flags, void *reply, size_t size)
{
	x->client = client;
	x->flags = flags;
	x->head = reply ? memset(reply, 0, size) : NULL;
	x->has_started = false;
	if (!client || !reply || flags > NFSC_NFS3_SINGLE_TRY)
		x->result = FAIL_USAGE(&x->error,
		                       "the client or the reply is null, or a flag is unknown");
	else if (server_backend(client->server)->ops != &nfs3_ops)
		x->result = FAIL(&x->error, ENOTSUP, "this client does not use NFSv3");
	else
		x->result = client_check(client, &x->error);
}

#define BEGIN(x, client, flags, reply) begin_sized(x, client, flags, reply, sizeof *(reply))

/* Returns whether all is still well. */
static bool require(struct exchange *x, bool condition)
{
	if (x->result == 0 && !condition)
		x->result = FAIL_USAGE(&x->error, "an argument is null or out of range");
	return x->result == 0;
}

static nfsc_handle handle_of(struct exchange *x, const nfsc_handle *handle)
{
	return require(x, handle && handle->size <= XDR_HANDLE3_MAX) && handle ? *handle
	                                                                       : (nfsc_handle){0};
}

static diropargs3 name_of(struct exchange *x, const nfsc_handle *dir, const char *name)
{
	require(x, name != NULL);
	return (diropargs3){.dir = handle_of(x, dir), .name = xdr_text_of(name ? name : "")};
}

static sattr3 change_of(struct exchange *x, const nfsc_change *change, sattrguard3 *guard)
{
	sattr3 wire = {0};

	if (x->result == 0)
		x->result = change_to_wire(change, &wire, guard, &x->error);
	return wire;
}

/* A bare handle names no export, so it gets the flavour of the one mounted last. */
static bool start(struct exchange *x, struct nfs_request request)
{
	struct proto_server *server;
	struct mount *latest;
	struct proto_route route;

	if (x->result < 0)
		return false;
	server = server_backend(x->client->server);
	latest = ((struct nfs_server *)server->state)->latest;
	route = client_route(x->client, latest ? &latest->export : &server->unknown);
	request.single_try = x->flags & NFSC_NFS3_SINGLE_TRY;
	nfs_start(&x->call, &route, &request);
	return x->has_started = true;
}

/* Returns whether there is a reply to fill in. */
static bool run(struct exchange *x, enum nfs_procedure procedure, const void *arguments,
                void *result)
{
	if (!start(x, (struct nfs_request){.procedure = procedure, .arguments = arguments}))
		return false;
	x->result = nfs_finish(&x->call, result, &x->error);
	return x->call.answered;
}

static int end(struct exchange *x, nfsc_error *error)
{
	if (x->has_started) {
		x->head->answered = x->call.answered;
		x->head->status = x->call.answered ? x->call.status : 0;
		x->head->replayed = !x->call.refused_here && x->call.rpc.outcome.replayed;
		nfs_release(&x->call);
	}
	return error_report(x->result, &x->error, error);
}

static bool run_on_handle(struct exchange *x, enum nfs_procedure procedure, const nfsc_handle *file,
                          void *result)
{
	nfsc_handle handle = handle_of(x, file);

	return run(x, procedure, &handle, result);
}

static void forget(struct exchange *x, diropargs3 name)
{
	if (x->has_started)
		cache_forget(&x->client->server->cache, &name.dir,
		             (struct component){.name = name.name.bytes, .length = name.name.size});
}

int nfsc_nfs3_null(nfsc *client, uint32_t flags, nfsc_nfs3_head *reply, nfsc_error *error)
{
	struct exchange x;

	BEGIN(&x, client, flags, reply);
	run(&x, NFS_NULL, NULL, NULL);
	return end(&x, error);
}

int nfsc_nfs3_getattr(nfsc *client, const nfsc_handle *file, uint32_t flags,
                      nfsc_nfs3_attrs_reply *reply, nfsc_error *error)
{
	struct exchange x;
	fattr3 wire;

	BEGIN(&x, client, flags, reply);
	if (run_on_handle(&x, NFS_GETATTR, file, &wire))
		reply->attrs = attrs_from_wire(&wire);
	return end(&x, error);
}

int nfsc_nfs3_setattr(nfsc *client, const nfsc_handle *file, uint32_t flags,
                      const nfsc_change *change, nfsc_nfs3_change_reply *reply, nfsc_error *error)
{
	SETATTR3args arguments;
	struct exchange x;
	wcc_data wire;

	BEGIN(&x, client, flags, reply);
	require(&x, change != NULL);
	arguments.object = handle_of(&x, file);
	arguments.attrs = change_of(&x, change, &arguments.guard);
	if (run(&x, NFS_SETATTR, &arguments, &wire))
		reply->wcc = wcc_from_wire(&wire);
	return end(&x, error);
}

int nfsc_nfs3_lookup(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                     nfsc_nfs3_lookup_reply *reply, nfsc_error *error)
{
	diropargs3 arguments;
	struct exchange x;
	LOOKUP3resok wire;

	BEGIN(&x, client, flags, reply);
	arguments = name_of(&x, dir, name);
	if (run(&x, NFS_LOOKUP, &arguments, &wire)) {
		reply->handle = wire.object;
		reply->attrs = attrs_from_optional(&wire.attrs);
		reply->dir_attrs = attrs_from_optional(&wire.dir_attrs);
	}
	return end(&x, error);
}

int nfsc_nfs3_access(nfsc *client, const nfsc_handle *file, uint32_t flags, uint32_t rights,
                     nfsc_nfs3_access_reply *reply, nfsc_error *error)
{
	struct exchange x;
	ACCESS3resok wire;

	BEGIN(&x, client, flags, reply);
	require(&x, rights < 2 * NFSC_MAY_EXECUTE);
	if (run(&x, NFS_ACCESS, &(ACCESS3args){.object = handle_of(&x, file), .access = rights},
	        &wire)) {
		reply->attrs = attrs_from_optional(&wire.attrs);
		reply->rights = wire.access;
	}
	return end(&x, error);
}

int nfsc_nfs3_readlink(nfsc *client, const nfsc_handle *file, uint32_t flags,
                       nfsc_nfs3_readlink_reply *reply, nfsc_error *error)
{
	READLINK3resok wire;
	struct exchange x;

	BEGIN(&x, client, flags, reply);
	if (run_on_handle(&x, NFS_READLINK, file, &wire)) {
		reply->attrs = attrs_from_optional(&wire.attrs);
		if (x.result == 0)
			x.result = target_from_wire(wire.target, reply->target, &x.error);
	}
	return end(&x, error);
}

int nfsc_nfs3_read(nfsc *client, const nfsc_handle *file, uint32_t flags, void *buffer,
                   uint32_t count, uint64_t offset, nfsc_nfs3_read_reply *reply, nfsc_error *error)
{
	struct slice payload;
	struct exchange x;
	READ3resok wire;

	BEGIN(&x, client, flags, reply);
	require(&x, buffer && count <= PROTO_TRANSFER_MAX);
	if (!start(&x, (struct nfs_request){.procedure = NFS_READ,
	                                    .arguments = &(READ3args){.file = handle_of(&x, file),
	                                                              .offset = offset,
	                                                              .count = count},
	                                    .expected = count}))
		return end(&x, error);
	x.result = nfs_finish_read(&x.call, count, &wire, &payload, &x.error);
	reply->attrs = attrs_from_optional(&wire.attrs);
	if (x.result == 0 && buffer) {
		memcpy(buffer, payload.bytes, payload.size);
		reply->count = wire.count;
		reply->eof = wire.eof != 0;
	}
	return end(&x, error);
}

int nfsc_nfs3_write(nfsc *client, const nfsc_handle *file, uint32_t flags, const void *buffer,
                    uint32_t count, uint64_t offset, uint32_t stability,
                    nfsc_nfs3_write_reply *reply, nfsc_error *error)
{
	WRITE3args arguments = {
		.offset = offset, .count = count, .stable = stability, .payload_size = count};
	struct slice payload = {0};
	struct exchange x;
	WRITE3resok wire;

	BEGIN(&x, client, flags, reply);
	require(&x, buffer && count <= PROTO_TRANSFER_MAX && stability <= NFSC_NFS3_FILE_SYNC);
	arguments.file = handle_of(&x, file);
	if (x.result == 0 &&
	    slice_allocate(&payload, rpc_engine_buffers(server_backend(client->server)->engine),
	                   count) < 0)
		x.result = fail_memory(&x.error);
	if (x.result == 0)
		memcpy(payload.bytes, buffer, count);
	if (start(&x, (struct nfs_request){.procedure = NFS_WRITE,
	                                   .arguments = &arguments,
	                                   .payload = payload})) {
		x.result = nfs_finish(&x.call, &wire, &x.error);
		reply->wcc = wcc_from_wire(&wire.wcc);
		reply->count = wire.count;
		reply->stability = wire.committed;
		reply->verifier = wire.verifier;
	}
	slice_release(&payload);
	return end(&x, error);
}

static int end_creation(struct exchange *x, enum nfs_procedure procedure, const void *arguments,
                        nfsc_nfs3_create_reply *reply, nfsc_error *error)
{
	CREATE3resok wire;

	if (run(x, procedure, arguments, &wire)) {
		struct proto_file made = created_from_wire(&wire);

		reply->handle = made.handle;
		reply->attrs = made.attrs;
		reply->dir_wcc = wcc_from_wire(&wire.dir_wcc);
	}
	return end(x, error);
}

int nfsc_nfs3_create(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                     uint32_t how, const nfsc_change *initial, uint64_t verifier,
                     nfsc_nfs3_create_reply *reply, nfsc_error *error)
{
	CREATE3args arguments = {.how.mode = (createmode3)how};
	struct exchange x;

	BEGIN(&x, client, flags, reply);
	require(&x, how <= NFSC_NFS3_EXCLUSIVE);
	arguments.where = name_of(&x, dir, name);
	if (how == NFSC_NFS3_EXCLUSIVE)
		arguments.how.createhow3_u.verifier = verifier;
	else
		arguments.how.createhow3_u.attrs = change_of(&x, initial, NULL);
	return end_creation(&x, NFS_CREATE, &arguments, reply, error);
}

int nfsc_nfs3_mkdir(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                    const nfsc_change *initial, nfsc_nfs3_create_reply *reply, nfsc_error *error)
{
	struct exchange x;

	BEGIN(&x, client, flags, reply);
	return end_creation(&x, NFS_MKDIR,
	                    &(MKDIR3args){.where = name_of(&x, dir, name),
	                                  .attrs = change_of(&x, initial, NULL)},
	                    reply, error);
}

int nfsc_nfs3_symlink(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                      const char *target, const nfsc_change *initial, nfsc_nfs3_create_reply *reply,
                      nfsc_error *error)
{
	SYMLINK3args arguments = {.target = xdr_text_of(target ? target : "")};
	struct exchange x;

	BEGIN(&x, client, flags, reply);
	require(&x, target != NULL);
	arguments.where = name_of(&x, dir, name);
	arguments.attrs = change_of(&x, initial, NULL);
	return end_creation(&x, NFS_SYMLINK, &arguments, reply, error);
}

int nfsc_nfs3_mknod(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                    uint32_t type, uint32_t major, uint32_t minor, const nfsc_change *initial,
                    nfsc_nfs3_create_reply *reply, nfsc_error *error)
{
	MKNOD3args arguments;
	struct exchange x;
	sattr3 attrs;

	BEGIN(&x, client, flags, reply);
	arguments.where = name_of(&x, dir, name);
	attrs = change_of(&x, initial, NULL);
	if (x.result == 0)
		x.result = special_type_check(type, &x.error);
	arguments.what = device_to_wire(type, major, minor, &attrs);
	return end_creation(&x, NFS_MKNOD, &arguments, reply, error);
}

static int remove_name(nfsc *client, enum nfs_procedure procedure, const nfsc_handle *dir,
                       const char *name, uint32_t flags, nfsc_nfs3_change_reply *reply,
                       nfsc_error *error)
{
	diropargs3 arguments;
	struct exchange x;
	wcc_data wire;

	BEGIN(&x, client, flags, reply);
	arguments = name_of(&x, dir, name);
	if (run(&x, procedure, &arguments, &wire))
		reply->wcc = wcc_from_wire(&wire);
	forget(&x, arguments);
	return end(&x, error);
}

int nfsc_nfs3_remove(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                     nfsc_nfs3_change_reply *reply, nfsc_error *error)
{
	return remove_name(client, NFS_REMOVE, dir, name, flags, reply, error);
}

int nfsc_nfs3_rmdir(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                    nfsc_nfs3_change_reply *reply, nfsc_error *error)
{
	return remove_name(client, NFS_RMDIR, dir, name, flags, reply, error);
}

int nfsc_nfs3_rename(nfsc *client, const nfsc_handle *dir, const char *name,
                     const nfsc_handle *new_dir, const char *new_name, uint32_t flags,
                     nfsc_nfs3_rename_reply *reply, nfsc_error *error)
{
	RENAME3args arguments;
	struct exchange x;
	RENAME3res wire;

	BEGIN(&x, client, flags, reply);
	arguments =
		(RENAME3args){.from = name_of(&x, dir, name), .to = name_of(&x, new_dir, new_name)};
	if (run(&x, NFS_RENAME, &arguments, &wire)) {
		reply->dir_wcc = wcc_from_wire(&wire.from_wcc);
		reply->new_dir_wcc = wcc_from_wire(&wire.to_wcc);
	}
	forget(&x, arguments.from);
	forget(&x, arguments.to);
	return end(&x, error);
}

int nfsc_nfs3_link(nfsc *client, const nfsc_handle *file, const nfsc_handle *new_dir,
                   const char *new_name, uint32_t flags, nfsc_nfs3_link_reply *reply,
                   nfsc_error *error)
{
	struct exchange x;
	LINK3res wire;

	BEGIN(&x, client, flags, reply);
	if (run(&x, NFS_LINK,
	        &(LINK3args){.file = handle_of(&x, file), .link = name_of(&x, new_dir, new_name)},
	        &wire)) {
		reply->attrs = attrs_from_optional(&wire.attrs);
		reply->dir_wcc = wcc_from_wire(&wire.dir_wcc);
	}
	return end(&x, error);
}

static int lend_entry(const entryplus3 *wire, nfsc_nfs3_entry_fn *each, void *context,
                      nfsc_error *error)
{
	char name[XDR_NAME_MAX + 1];
	nfsc_nfs3_entry entry = {.fileid = wire->entry.fileid,
	                         .cookie = wire->entry.cookie,
	                         .name = name,
	                         .attrs = attrs_from_optional(&wire->attrs)};
	int result;

	path_append(name, "",
	            (struct component){.name = wire->entry.name.bytes,
	                               .length = wire->entry.name.size});
	if (wire->object.present)
		entry.handle = wire->object.post_op_fh3_u.handle;
	result = each(context, &entry);
	return result < 0 ? fail_errno(error, -result) : 0;
}

static int list(nfsc *client, enum nfs_procedure procedure, const nfsc_handle *dir,
                const nfsc_nfs3_page *page, nfsc_nfs3_entry_fn *each, void *context, uint32_t flags,
                nfsc_nfs3_readdir_reply *reply, nfsc_error *error)
{
	READDIRPLUS3args arguments;
	READDIR3resok wire;
	struct exchange x;
	entryplus3 entry;
	bool eof = false;

	BEGIN(&x, client, flags, reply);
	if (!require(&x, each && page && page->maxcount <= PROTO_TRANSFER_MAX) || !each || !page)
		return end(&x, error);
	arguments = (READDIRPLUS3args){
		.page = {.dir = handle_of(&x, dir),
	                 .cookie = page->cookie,
	                 .verifier = page->verifier,
	                 .count = procedure == NFS_READDIR ? page->maxcount : page->dircount},
		.maxcount = page->maxcount};
	if (!start(&x, (struct nfs_request){.procedure = procedure,
	                                    .arguments = &arguments,
	                                    .expected = page->maxcount}))
		return end(&x, error);
	x.result = nfs_finish(&x.call, &wire, &x.error);
	reply->attrs = attrs_from_optional(&wire.attrs);
	reply->verifier = wire.verifier;
	while (x.result == 0 && (x.result = nfs_next_entry(&x.call, &entry, &eof, &x.error)) > 0)
		x.result = lend_entry(&entry, each, context, &x.error);
	reply->eof = eof;
	return end(&x, error);
}

int nfsc_nfs3_readdir(nfsc *client, const nfsc_handle *dir, uint32_t flags,
                      const nfsc_nfs3_page *page, nfsc_nfs3_entry_fn *each, void *context,
                      nfsc_nfs3_readdir_reply *reply, nfsc_error *error)
{
	return list(client, NFS_READDIR, dir, page, each, context, flags, reply, error);
}

int nfsc_nfs3_readdirplus(nfsc *client, const nfsc_handle *dir, uint32_t flags,
                          const nfsc_nfs3_page *page, nfsc_nfs3_entry_fn *each, void *context,
                          nfsc_nfs3_readdir_reply *reply, nfsc_error *error)
{
	return list(client, NFS_READDIRPLUS, dir, page, each, context, flags, reply, error);
}

int nfsc_nfs3_fsstat(nfsc *client, const nfsc_handle *file, uint32_t flags,
                     nfsc_nfs3_fsstat_reply *reply, nfsc_error *error)
{
	struct exchange x;
	FSSTAT3resok wire;

	BEGIN(&x, client, flags, reply);
	if (run_on_handle(&x, NFS_FSSTAT, file, &wire)) {
		reply->attrs = attrs_from_optional(&wire.attrs);
		reply->space = space_from_wire(&wire);
	}
	return end(&x, error);
}

int nfsc_nfs3_fsinfo(nfsc *client, const nfsc_handle *file, uint32_t flags,
                     nfsc_nfs3_fsinfo_reply *reply, nfsc_error *error)
{
	struct exchange x;
	FSINFO3resok wire;

	BEGIN(&x, client, flags, reply);
	if (run_on_handle(&x, NFS_FSINFO, file, &wire)) {
		reply->attrs = attrs_from_optional(&wire.attrs);
		reply->limits = limits_from_wire(&wire);
	}
	return end(&x, error);
}

int nfsc_nfs3_pathconf(nfsc *client, const nfsc_handle *file, uint32_t flags,
                       nfsc_nfs3_pathconf_reply *reply, nfsc_error *error)
{
	PATHCONF3resok wire;
	struct exchange x;

	BEGIN(&x, client, flags, reply);
	if (run_on_handle(&x, NFS_PATHCONF, file, &wire)) {
		reply->attrs = attrs_from_optional(&wire.attrs);
		reply->pathconf = pathconf_from_wire(&wire);
	}
	return end(&x, error);
}

int nfsc_nfs3_commit(nfsc *client, const nfsc_handle *file, uint32_t flags, uint32_t count,
                     uint64_t offset, nfsc_nfs3_write_reply *reply, nfsc_error *error)
{
	struct exchange x;
	COMMIT3resok wire;

	BEGIN(&x, client, flags, reply);
	if (run(&x, NFS_COMMIT,
	        &(READ3args){.file = handle_of(&x, file), .offset = offset, .count = count},
	        &wire)) {
		reply->wcc = wcc_from_wire(&wire.wcc);
		reply->verifier = wire.verifier;
	}
	return end(&x, error);
}
