/* Opening and creating (RFC 5661, 18.1 and 18.16). state.h says why few files stay open. */
#include "proto/open.h"
#include "base/error.h"
#include "nfs4/ops.h"
#include "nfs4/state.h"
#include "proto/hints.h"

/* The stateid that the operation before has just given (16.2.3.1.2). */
static const stateid4 current = {.seqid = 1};

int nfs4_access(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
                nfsc_attrs *attrs, nfsc_error *error)
{
	struct compound compound;
	struct nfs4_attrs wire;
	ACCESS4resok reply;
	int result;

	compound_begin(&compound, handle);
	compound_add(&compound, OP_ACCESS, &rights, &reply);
	if (attrs)
		compound_getattr(&compound, ATTRS_OF_FILE, &wire);
	if ((result = nfs4_run(route, &compound, NULL, error)) < 0)
		return result;
	if (attrs)
		*attrs = nfs4_attrs_to_public(&wire);
	return (int)(reply.granted & rights & INT32_MAX);
}

/* ACCESS does not say why. A WRITE of no bytes does, and changes nothing. */
static bool is_export_readonly(const struct proto_route *route, const nfsc_handle *handle)
{
	struct compound compound;
	nfsc_error error;

	compound_begin(&compound, handle);
	compound_add(&compound, OP_WRITE, &(WRITE4args){0}, NULL);
	return nfs4_run(route, &compound, NULL, &error) == -EROFS;
}

static OPEN4args create_arguments(const struct proto_open *request, uint64_t verifier,
                                  OPEN4args arguments, struct nfs4_values *room)
{
	const fattr4 attrs = nfs4_attrs_encode(
		&(struct nfs4_attrs){.mask = ATTR(MODE), .mode = request->mode}, room);
	createhow4 *how = &arguments.how.openflag4_u.how;

	arguments.how.creates = TRUE;
	how->mode = verifier != 0 ? EXCLUSIVE4_1 : GUARDED4;
	if (verifier != 0)
		how->createhow4_u.exclusive = (creatverfattr){.verifier = verifier, .attrs = attrs};
	else
		how->createhow4_u.attrs = attrs;
	arguments.claim = (open_claim4){.type = CLAIM_NULL,
	                                .open_claim4_u.name = name_to_wire(request->where.name)};
	return arguments;
}

/* One compound creates the file and closes it again, unless the server needs it open for I/O. */
static int create(const struct proto_route *route, const struct proto_open *request,
                  uint64_t verifier, struct proto_file *file, void *opaque, bool *replayed,
                  nfsc_error *error)
{
	struct nfs4_state *state = opaque;
	struct state_ids ids = state_ids(session_of(route), state);
	struct nfs4_values room;
	OPEN4args arguments = create_arguments(request, verifier,
	                                       state_open_arguments(state, ids.clientid), &room);
	struct compound compound;
	struct nfs4_attrs attrs;
	struct nfs4_call call;
	OPEN4resok reply;
	int result;

	file->handle.size = 0;
	compound_begin(&compound, request->where.directory);
	compound_add(&compound, OP_OPEN, &arguments, &reply);
	compound.plan.effect = EFFECT_ONCE;
	compound_add(&compound, OP_GETFH, NULL, &file->handle);
	compound_getattr(&compound, ATTRS_OF_FILE | ATTR(LEASE_TIME), &attrs);
	if (!ids.needs_open)
		compound_add(&compound, OP_CLOSE, &(CLOSE4args){.stateid = current}, NULL);
	result = nfs4_call(&call, route, &compound, NULL, error);
	*replayed |= call.turn.is_in_doubt;
	file->attrs = nfs4_attrs_to_public(&attrs);
	proto_note_root(route, &file->attrs, false);
	if (result == 0 && file->handle.size == 0)
		result = proto_lookup(route, request->where, file, error);
	state->handle = file->handle;
	if (result == 0 && (ids.needs_open || call.reply.done < call.plan.count))
		state_adopt_open(state, &call, &reply, attrs.lease_time);
	nfs4_release(&call);
	/* These are for a name that something else than a regular file has. */
	if (nfs4_failed_op(&call) == OP_OPEN &&
	    (result == -EISDIR || error->status == NFS4ERR_SYMLINK ||
	     error->status == NFS4ERR_WRONG_TYPE))
		return nfs4_fail_status(error, NFS4ERR_EXIST);
	return result;
}

int nfs4_open(const struct proto_route *route, const struct proto_open *request,
              struct proto_file *file, void **state, bool *replayed, nfsc_error *error)
{
	static const struct open_steps steps = {
		.create = create, .access = nfs4_access, .is_export_readonly = is_export_readonly};
	struct nfs4_state *made = state_new(route, request->handle, request->flags);
	int result = made ? open_with(&steps, route, request, file, made, replayed, error)
	                  : fail_memory(error);

	if (result == 0 && made->handle.size == 0)
		made->handle = file->handle;
	if (result < 0 && made)
		nfs4_close(route, made);
	*state = result == 0 ? made : NULL;
	return result;
}
