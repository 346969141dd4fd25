#include "nfs3/call.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"
#include "proto/hints.h"
#include "proto/replay.h"
#include "xdr/nfsacl3_x.h"

#include <stdlib.h>
#include <string.h>

/* Enough for any result but its data or its list. Linux overshoots a page's size a little. */
#define RESULT_ROOM (8 * KIB)

/* Servers answer it on the NFS port. */
static const struct rpc_program acl_program = {
	.name = "NFSACL", .number = NFSACL3_PROGRAM, .version = NFSACL3_VERSION};

struct procedure {
	const char *name;
	enum replay replay;
	xdrproc_t arguments, success;
	size_t size;
	xdrproc_t failure;
	size_t failure_at; /* the part of the successful result that a failure fills */
};

#define CODEC(type) ((xdrproc_t)xdr_##type)
#define RESULT(type) CODEC(type), sizeof(type)
#define WHOLE(type) RESULT(type), CODEC(type), 0
#define PART(type, part_type, member) RESULT(type), CODEC(part_type), offsetof(type, member)
#define ATTRS(type) PART(type, post_op_attr, attrs)
#define CREATED PART(CREATE3resok, wcc_data, dir_wcc)

static const struct procedure procedures[] = {
	[NFS_NULL] = {"NULL", CHANGES_NOTHING, NULL, NULL, 0, NULL, 0},
	[NFS_GETATTR] = {"GETATTR", CHANGES_NOTHING, CODEC(nfs_fh3), RESULT(fattr3), NULL, 0},
	[NFS_SETATTR] = {"SETATTR", CHANGES_ALIKE, CODEC(SETATTR3args), WHOLE(wcc_data)},
	[NFS_LOOKUP] = {"LOOKUP", CHANGES_NOTHING, CODEC(diropargs3),
                        PART(LOOKUP3resok, post_op_attr, dir_attrs)},
	[NFS_ACCESS] = {"ACCESS", CHANGES_NOTHING, CODEC(ACCESS3args), ATTRS(ACCESS3resok)},
	[NFS_READLINK] = {"READLINK", CHANGES_NOTHING, CODEC(nfs_fh3), ATTRS(READLINK3resok)},
	[NFS_READ] = {"READ", CHANGES_NOTHING, CODEC(READ3args), ATTRS(READ3resok)},
	[NFS_WRITE] = {"WRITE", CHANGES_ALIKE, CODEC(WRITE3args), PART(WRITE3resok, wcc_data, wcc)},
	[NFS_CREATE] = {"CREATE", CHANGES_ONCE, CODEC(CREATE3args), CREATED},
	[NFS_MKDIR] = {"MKDIR", CHANGES_ONCE, CODEC(MKDIR3args), CREATED},
	[NFS_SYMLINK] = {"SYMLINK", CHANGES_ONCE, CODEC(SYMLINK3args), CREATED},
	[NFS_MKNOD] = {"MKNOD", CHANGES_ONCE, CODEC(MKNOD3args), CREATED},
	[NFS_REMOVE] = {"REMOVE", CHANGES_ONCE, CODEC(diropargs3), WHOLE(wcc_data)},
	[NFS_RMDIR] = {"RMDIR", CHANGES_ONCE, CODEC(diropargs3), WHOLE(wcc_data)},
	[NFS_RENAME] = {"RENAME", CHANGES_ONCE, CODEC(RENAME3args), WHOLE(RENAME3res)},
	[NFS_LINK] = {"LINK", CHANGES_ONCE, CODEC(LINK3args), WHOLE(LINK3res)},
	[NFS_READDIR] = {"READDIR", CHANGES_NOTHING, CODEC(READDIR3args), ATTRS(READDIR3resok)},
	[NFS_READDIRPLUS] = {"READDIRPLUS", CHANGES_NOTHING, CODEC(READDIRPLUS3args),
                             ATTRS(READDIR3resok)},
	[NFS_FSSTAT] = {"FSSTAT", CHANGES_NOTHING, CODEC(nfs_fh3), ATTRS(FSSTAT3resok)},
	[NFS_FSINFO] = {"FSINFO", CHANGES_NOTHING, CODEC(nfs_fh3), ATTRS(FSINFO3resok)},
	[NFS_PATHCONF] = {"PATHCONF", CHANGES_NOTHING, CODEC(nfs_fh3), ATTRS(PATHCONF3resok)},
	[NFS_COMMIT] = {"COMMIT", CHANGES_ALIKE, CODEC(READ3args),
                        PART(COMMIT3resok, wcc_data, wcc)},
	[NFS_GETACL] = {"GETACL", CHANGES_NOTHING, CODEC(ACL3args), ATTRS(GETACL3resok)},
	[NFS_SETACL] = {"SETACL", CHANGES_ALIKE, CODEC(ACL3args), WHOLE(post_op_attr)},
};

/* Room for the result of a caller that does not want it. */
union any_result {
	CREATE3resok create;
	RENAME3res rename;
	LOOKUP3resok lookup;
};

/* The arguments of every procedure but NULL start with a handle. */
static uint32_t affinity_of(const struct proto_route *route, const nfsc_handle *handle)
{
	if (!handle || !route->server->settings->spread)
		return 0;
	return (uint32_t)hash_bytes(0, handle->bytes, LESSER(handle->size, sizeof handle->bytes));
}

static void prepare_report(struct nfs_call *call, const struct nfs_request *request)
{
	call->is_observed = call->server->observer && request->arguments && !request->is_unobserved;
	if (!call->is_observed)
		return;
	call->handle = *(const nfsc_handle *)request->arguments;
	call->started_at = clock_now();
	call->changes_data = request->procedure == NFS_WRITE || request->procedure == NFS_CREATE ||
	                     (request->procedure == NFS_SETATTR &&
	                      ((const SETATTR3args *)request->arguments)->attrs.size.set);
}

void nfs_start(struct nfs_call *call, const struct proto_route *route,
               const struct nfs_request *request)
{
	const struct procedure *procedure = &procedures[request->procedure];
	bool is_acl = request->procedure >= NFS_GETACL;
	uint32_t number =
		is_acl ? NFSACL3_GETACL + (request->procedure - NFS_GETACL) : request->procedure;
	const struct rpc_request rpc = {.service = route->server->nfs,
	                                .caller = route->caller,
	                                .auth = route->auth,
	                                .program = is_acl ? &acl_program : &nfs_program,
	                                .name = procedure->name,
	                                .procedure = number,
	                                .payload = request->payload,
	                                .reply_max = request->expected + RESULT_ROOM,
	                                .busy_status = NFS3ERR_JUKEBOX,
	                                .busy_protocol = NFSC_PROTOCOL_NFS3,
	                                .affinity = affinity_of(route, request->arguments),
	                                .is_change = procedure->replay != CHANGES_NOTHING &&
	                                             request->procedure != NFS_COMMIT,
	                                .single_try = request->single_try,
	                                .is_expendable = request->is_expendable,
	                                .event = request->event};

	call->server = route->server;
	call->export = route->export;
	call->procedure = request->procedure;
	call->answered = false;
	prepare_report(call, request);
	call->refused_here = route->readonly && procedure->replay != CHANGES_NOTHING;
	if (!call->refused_here)
		rpc_call_start(&call->rpc, &rpc, procedure->arguments, request->arguments);
}

static bool has_status(const struct nfs_call *call, uint32_t wanted)
{
	uint32_t status;
	XDR xdr;

	if (call->rpc.outcome.result < 0)
		return false;
	nfs_decode_results(&xdr, &call->rpc);
	return xdr_u_int(&xdr, &status) && status == wanted;
}

bool nfs_has_succeeded(const struct nfs_call *call)
{
	return !call->refused_here && has_status(call, NFS3_OK);
}

/* Ganesha refuses an unprivileged port with AUTH_TOOWEAK; Linux with PERM, whatever the call. */
static bool may_be_about_port(const struct nfs_call *call)
{
	const struct rpc_outcome *outcome = &call->rpc.outcome;

	if (outcome->result < 0)
		return proto_error_is_too_weak(&outcome->error);
	return has_status(call, NFS3ERR_PERM) &&
	       (procedures[call->procedure].replay == CHANGES_NOTHING ||
	        !call->server->has_accepted);
}

bool nfs_advance(struct nfs_call *call)
{
	if (call->refused_here)
		return true;
	while (rpc_call_is_done(&call->rpc))
		if (!may_be_about_port(call) || !proto_retry_reserved(&call->rpc))
			return true;
	return false;
}

static int decode(struct nfs_call *call, char *result, nfsc_error *error)
{
	const struct procedure *procedure = &procedures[call->procedure];

	nfs_decode_results(&call->rest, &call->rpc);
	call->status = NFS3_OK;
	if (procedure->success &&
	    (!xdr_u_int(&call->rest, &call->status) ||
	     (call->status == NFS3_OK && !procedure->success(&call->rest, result)))) {
		memset(result, 0, procedure->size);
		return FAIL_MALFORMED(error, "the result of %s cannot be decoded", procedure->name);
	}
	/* Some servers leave out what follows a failure's status; the status is what counts. */
	if (call->status != NFS3_OK && procedure->failure &&
	    !procedure->failure(&call->rest, result + procedure->failure_at))
		memset(result, 0, procedure->size);
	call->answered = true;
	return 0;
}

/* Whether the call got past the export's rules, as far as a directory's contents. */
static bool shows_acceptance(const struct nfs_call *call)
{
	/* Servers answer these two for anyone, so that a mount can start. */
	if (call->procedure == NFS_NULL || call->procedure == NFS_FSINFO)
		return false;
	return call->status == NFS3_OK || call->status == NFS3ERR_NOENT ||
	       call->status == NFS3ERR_EXIST;
}

static struct proto_route route_of(const struct nfs_call *call)
{
	return (struct proto_route){
		.server = call->server, .auth = call->rpc.request.auth, .export = call->export};
}

static void note_root(const struct nfs_call *call, const void *result)
{
	const struct proto_route route = route_of(call);
	nfsc_attrs attrs;

	if (call->procedure == NFS_READ)
		attrs = attrs_from_optional(&((const READ3resok *)result)->attrs);
	else if (call->procedure >= NFS_CREATE && call->procedure <= NFS_MKNOD)
		attrs = attrs_from_optional(&((const CREATE3resok *)result)->attrs);
	else
		return;
	proto_note_root(&route, &attrs, call->procedure == NFS_READ);
}

static bool allows_all(const post_op_attr *attrs, uint32_t rights)
{
	return attrs->present && proto_mode_allows_all(attrs->post_op_attr_u.attrs.mode, rights);
}

/* Goes by the attributes that came with a refusal. */
static bool mode_allows_all(const struct nfs_call *call, const char *result)
{
	const void *failure = result + procedures[call->procedure].failure_at;

	switch (call->procedure) {
	case NFS_LOOKUP:
		return allows_all(failure, MODE_SEARCH);
	case NFS_READ:
		return allows_all(failure, MODE_READ);
	case NFS_READDIR:
	case NFS_READDIRPLUS:
		return allows_all(failure, MODE_READ | MODE_SEARCH);
	case NFS_WRITE:
	case NFS_COMMIT:
		return allows_all(&((const wcc_data *)failure)->after, MODE_WRITE);
	case NFS_CREATE:
	case NFS_MKDIR:
	case NFS_SYMLINK:
	case NFS_REMOVE:
	case NFS_RMDIR:
		return allows_all(&((const wcc_data *)failure)->after, MODE_WRITE | MODE_SEARCH);
	default:
		return false;
	}
}

static void hint_at_identity(const struct nfs_call *call, const void *result, nfsc_error *error)
{
	const struct proto_route route = route_of(call);

	proto_hint_at_identity(error, &route, mode_allows_all(call, result));
}

int nfs_finish(struct nfs_call *call, void *result, nfsc_error *error)
{
	union any_result unwanted;
	int outcome;

	result = memset(result ? result : &unwanted, 0, procedures[call->procedure].size);
	if (call->refused_here)
		return proto_fail_readonly(error);
	do
		rpc_call_wait(&call->rpc, NULL);
	while (!nfs_advance(call));
	if ((outcome = rpc_call_wait(&call->rpc, error)) == 0)
		outcome = decode(call, result, error);
	if (call->is_observed)
		nfs_report(call, result);
	if (outcome < 0) {
		if (error->protocol == NFSC_PROTOCOL_AUTH && !*error->hint)
			proto_hint_at_client(error, call->server, &call->rpc, false);
		if (error->protocol == NFSC_PROTOCOL_GSS && call->server->user &&
		    !call->rpc.outcome.sent)
			proto_hint_at_uid(error);
		return replay_judge_silence(&call->rpc.outcome, procedures[call->procedure].replay,
		                            error);
	}
	if (shows_acceptance(call))
		call->server->has_accepted = true;
	if (call->status == NFS3_OK)
		note_root(call, result);
	if (call->status == NFS3_OK)
		return 0;
	outcome = nfs_fail_status(error, NFSC_PROTOCOL_NFS3, call->status);
	if (may_be_about_port(call) && !call->rpc.outcome.from_reserved_port)
		proto_hint_at_client(error, call->server, &call->rpc, false);
	else if (outcome == -EACCES || outcome == -EPERM)
		hint_at_identity(call, result, error);
	else if (outcome == -ESTALE && call->server->nfs_port && !call->server->mount_port &&
	         !call->server->has_accepted)
		error_hint(error, "the mountd that rpcbind names may be another server's, as at "
		                  "the near end of a tunnel; give mountport too");
	return outcome;
}

void nfs_release(struct nfs_call *call)
{
	if (!call->refused_here)
		rpc_call_release(&call->rpc);
}

struct nfs_call *nfs_call_new(const struct proto_route *route, const struct nfs_request *request)
{
	struct nfs_call *call = malloc(sizeof *call);

	if (call)
		nfs_start(call, route, request);
	return call;
}

void nfs_call_drop(struct nfs_call **call)
{
	if (*call)
		nfs_release(*call);
	free(*call);
	*call = NULL;
}

int nfs_run(const struct proto_route *route, enum nfs_procedure procedure, const void *arguments,
            void *result, bool *replayed, nfsc_error *error)
{
	struct nfs_call call;
	int outcome;

	nfs_start(&call, route,
	          &(struct nfs_request){.procedure = procedure, .arguments = arguments});
	outcome = nfs_finish(&call, result, error);
	if (replayed && !call.refused_here && call.rpc.outcome.replayed)
		*replayed = true;
	nfs_release(&call);
	return outcome;
}

int nfs_finish_read(struct nfs_call *call, uint32_t asked, READ3resok *result,
                    struct slice *payload, nfsc_error *error)
{
	int outcome = nfs_finish(call, result, error);

	if (outcome < 0)
		return outcome;
	*payload = call->rpc.outcome.results;
	slice_skip(payload, xdr_getpos(&call->rest));
	if (result->count > asked || result->payload_size != result->count ||
	    result->count > payload->size)
		return FAIL_MALFORMED(error, "a READ of %u bytes claims %u and carries %zu", asked,
		                      result->count, LESSER(payload->size, result->payload_size));
	payload->size = result->count;
	return 0;
}

int nfs_next_entry(struct nfs_call *call, entryplus3 *entry, bool *eof, nfsc_error *error)
{
	int follows = xdr_list_next(&call->rest);
	bool_t is_last;

	entry->attrs.present = entry->object.present = FALSE;
	if (follows > 0 &&
	    (call->procedure == NFS_READDIRPLUS ? xdr_entryplus3(&call->rest, entry)
	                                        : xdr_entry3(&call->rest, &entry->entry)))
		return xdr_check_entry_name(entry->entry.name, error);
	if (follows != 0 || !xdr_bool(&call->rest, &is_last))
		return FAIL_MALFORMED(error, "a listing is cut short, or has a name over %d bytes",
		                      XDR_NAME_MAX);
	*eof = is_last;
	return 0;
}

bool nfs_peek_cookie(struct nfs_call *call, uint64_t *cookie)
{
	const struct slice *results = &call->rpc.outcome.results;
	u_int start = xdr_getpos(&call->rest);
	bool eof = true, has_entry = false;
	nfsc_error ignored;
	entryplus3 entry;

	/*
	 * Most directories fit one page, whose last byte, that of its eof flag, spares
	 * the search.
	 */
	if (results->bytes[results->size - 1] != 0)
		return false;
	while (nfs_next_entry(call, &entry, &eof, &ignored) > 0) {
		*cookie = entry.entry.cookie;
		has_entry = true;
	}
	xdr_setpos(&call->rest, start);
	return has_entry && !eof;
}
