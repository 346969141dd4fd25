/* Holes, allocation and copies on the server (RFC 7862, 15.1, 15.2, 15.4, 15.11 and 15.13). */
#include "base/error.h"
#include "nfs4/call.h"
#include "nfs4/ops.h"

/* COPY is answered only when it is done, which must be well within a timeout. */
#define COPY_MAX (64 * MIB)

enum { COPY_TRIES_MAX = 3 };

int nfs4_seek(const struct proto_route *route, struct proto_position from, enum proto_content what,
              uint64_t *found, nfsc_error *error)
{
	const SEEK4args arguments = {.offset = from.offset,
	                             .what = what == PROTO_DATA ? NFS4_CONTENT_DATA
	                                                        : NFS4_CONTENT_HOLE};
	struct compound compound;
	struct nfs4_attrs attrs;
	SEEK4resok reply;
	int result;

	compound_begin(&compound, from.handle);
	compound_use(&compound, from.state);
	compound_add(&compound, OP_SEEK, &arguments, &reply);
	compound_getattr(&compound, ATTR(SIZE), &attrs);
	if ((result = nfs4_run(route, &compound, NULL, error)) < 0)
		return nfs4_hint_at_version(route, result, "finding holes", error);
	if (from.offset >= attrs.size || (what == PROTO_DATA && reply.eof))
		return nfs4_fail_status(error, NFS4ERR_NXIO);
	*found = reply.eof ? attrs.size : LESSER(reply.offset, attrs.size);
	return *found >= from.offset ? 0 : FAIL_MALFORMED(error, "SEEK went backwards");
}

int nfs4_allocate(const struct proto_route *route, struct proto_position start, uint64_t length,
                  enum proto_content what, nfsc_error *error)
{
	const ALLOCATE4args arguments = {.range = {.offset = start.offset, .length = length}};
	struct compound compound;
	struct nfs4_attrs attrs; /* for the observer */

	compound_begin(&compound, start.handle);
	compound_use(&compound, start.state);
	compound_add(&compound, what == PROTO_DATA ? OP_ALLOCATE : OP_DEALLOCATE, &arguments, NULL);
	compound_getattr(&compound, ATTRS_OF_FILE, &attrs);
	compound.plan.changes_data = true;
	return nfs4_hint_at_version(route, nfs4_run(route, &compound, NULL, error),
	                            what == PROTO_DATA ? "reserving space" : "making holes", error);
}

static void begin_copy(struct compound *compound, struct proto_position from,
                       struct proto_position to)
{
	compound_begin(compound, from.handle);
	compound_add(compound, OP_SAVEFH, NULL, NULL);
	compound_put(compound, to.handle);
	compound_use(compound, from.state);
	compound_use(compound, to.state);
}

/* Returns 1 if the bytes may not have reached stable storage. */
static int send_copy(const struct proto_route *route, struct proto_position from,
                     struct proto_position to, CLONE4args what, uint64_t *copied, nfsc_error *error)
{
	const COPY4args arguments = {.what = what, .is_consecutive = TRUE, .is_synchronous = TRUE};
	struct compound compound;
	struct nfs4_call call;
	COPY4resok reply;
	uint64_t verifier;
	int result;

	begin_copy(&compound, from, to);
	compound_add(&compound, OP_COPY, &arguments, &reply);
	compound_add(&compound, OP_COMMIT, &(COMMIT4args){0}, &verifier);
	result = nfs4_call(&call, route, &compound, NULL, error);
	nfs4_release(&call);
	if (result < 0)
		return result;
	if (reply.callback.count > 0 || reply.count > what.count)
		return FAIL_MALFORMED(error, "COPY is not done, or has copied too much");
	*copied = reply.count;
	if (call.reply.status == NFS4_OK)
		return verifier != reply.verifier && reply.committed != PROTO_FILE_SYNC;
	result = nfs4_fail_status(error, call.reply.status);
	return nfs4_is_refusal(result, error) ? result : 1;
}

/* CLONE refuses a range that is not aligned to the file system's blocks, which COPY takes. */
int nfs4_copy(const struct proto_route *route, struct proto_position from, struct proto_position to,
              uint64_t length, uint64_t *copied, nfsc_error *error)
{
	CLONE4args what = {
		.source_offset = from.offset, .target_offset = to.offset, .count = length};
	struct compound compound;
	int result = -ENOTSUP;

	*copied = length;
	if (length == 0)
		return 0;
	if (!route->export->lacks_clone) {
		begin_copy(&compound, from, to);
		compound_add(&compound, OP_CLONE, &what, NULL);
		if ((result = nfs4_run(route, &compound, NULL, error)) == -ENOTSUP)
			route->export->lacks_clone = true;
	}
	if (result == -ENOTSUP || result == -EINVAL || result == -EXDEV) {
		what.count = LESSER(length, COPY_MAX);
		result = 1;
		for (int tries = 0; result > 0 && tries < COPY_TRIES_MAX; tries++)
			result = send_copy(route, from, to, what, copied, error);
	}
	proto_changed(route->server, to.handle);
	if (result != 0)
		*copied = 0;
	if (result > 0)
		return FAIL(error, EIO, "the server keeps losing what it has copied");
	return nfs4_hint_at_version(route, result, "copying on the server", error);
}
