#include "nfs4/compound.h"

#include "base/attrs.h"
#include "base/error.h"

#include <assert.h>

/* Where the fields that are set last lie in an encoded compound, whose tag is empty. */
enum { MINOR_VERSION_AT = 4, COUNT_AT = 8, SEQUENCE_AT = 16 };
enum { STATEID_SIZE = 16, FLAVORS_SENT_MAX = 256 };

const nfsc_handle nfs4_root_handle = {.size = 16, .bytes = "NFSv4 root file"};

static bool_t xdr_attrs_result(XDR *xdr, struct nfs4_attrs *attrs)
{
	fattr4 wire;

	return xdr_fattr4(xdr, &wire) && nfs4_attrs_decode(&wire, attrs);
}

static bool_t xdr_handle_result(XDR *xdr, nfsc_handle *handle)
{
	return xdr_nfs_fh4(xdr, handle) && handle->size > 0;
}

/* Kerberos is the only mechanism of RPCSEC_GSS in use, and its services are numbered from 1. */
static bool_t xdr_flavors_result(XDR *xdr, struct proto_flavors *flavors)
{
	secinfo4 item;
	u_int count;

	flavors->count = 0;
	if (!xdr_u_int(xdr, &count) || count > FLAVORS_SENT_MAX)
		return FALSE;
	while (count-- > 0) {
		if (!xdr_secinfo4(xdr, &item))
			return FALSE;
		if (item.flavor == RPCSEC_GSS)
			item.flavor = FLAVOR_KRB5 + item.secinfo4_u.gss.service - 1;
		if (flavors->count < PROTO_FLAVORS_MAX)
			flavors->items[flavors->count++] = item.flavor;
	}
	return TRUE;
}

#define CODEC(type) ((xdrproc_t)xdr_##type)
#define OPERATION(op, in, out, what)                                                               \
	[OP_##op] = {.name = #op, .arguments = (in), .result = (out), .effect = EFFECT_##what}
/* One that only serves another, and so does not name its compound. */
#define HELPER(op, in, out) [OP_##op] = {.arguments = (in), .result = (out)}

static const struct operation {
	const char *name;
	xdrproc_t arguments, result;
	enum nfs4_effect effect;
} operations[] = {
	HELPER(SEQUENCE, CODEC(SEQUENCE4args), CODEC(SEQUENCE4resok)),
	HELPER(PUTFH, CODEC(nfs_fh4), NULL),
	HELPER(PUTROOTFH, NULL, NULL),
	HELPER(SAVEFH, NULL, NULL),
	HELPER(RESTOREFH, NULL, NULL),
	HELPER(GETFH, NULL, CODEC(handle_result)),
	HELPER(GETATTR, CODEC(bitmap4), CODEC(attrs_result)),
	HELPER(VERIFY, CODEC(fattr4), NULL),
	HELPER(NVERIFY, CODEC(fattr4), NULL),
	OPERATION(ACCESS, CODEC(u_int), CODEC(ACCESS4resok), NONE),
	OPERATION(LOOKUP, CODEC(name4), NULL, NONE),
	OPERATION(LOOKUPP, NULL, NULL, NONE),
	OPERATION(READLINK, NULL, CODEC(path4), NONE),
	OPERATION(READDIR, CODEC(READDIR4args), CODEC(uint64_t), NONE),
	OPERATION(SECINFO, CODEC(name4), CODEC(flavors_result), NONE),
	OPERATION(SECINFO_NO_NAME, CODEC(u_int), CODEC(flavors_result), NONE),
	OPERATION(SETATTR, CODEC(SETATTR4args), CODEC(bitmap4), ALIKE),
	OPERATION(CREATE, CODEC(CREATE4args), CODEC(CREATE4resok), ONCE),
	OPERATION(LINK, CODEC(name4), CODEC(change_info4), ONCE),
	OPERATION(REMOVE, CODEC(name4), CODEC(change_info4), ONCE),
	OPERATION(RENAME, CODEC(RENAME4args), CODEC(RENAME4resok), ONCE),
	OPERATION(OPEN, CODEC(OPEN4args), CODEC(OPEN4resok), ON_STATE),
	OPERATION(CLOSE, CODEC(CLOSE4args), CODEC(stateid4), ON_STATE),
	OPERATION(DELEGRETURN, CODEC(stateid4), NULL, ON_STATE),
	OPERATION(LOCK, CODEC(LOCK4args), CODEC(stateid4), ON_STATE),
	OPERATION(LOCKT, CODEC(LOCKT4args), NULL, NONE),
	OPERATION(LOCKU, CODEC(LOCKU4args), CODEC(stateid4), ON_STATE),
	OPERATION(TEST_STATEID, CODEC(TEST_STATEID4args), CODEC(TEST_STATEID4resok), NONE),
	OPERATION(FREE_STATEID, CODEC(stateid4), NULL, ON_STATE),
	OPERATION(READ, CODEC(READ4args), CODEC(READ4resok), NONE),
	OPERATION(WRITE, CODEC(WRITE4args), CODEC(WRITE4resok), ALIKE),
	OPERATION(COMMIT, CODEC(COMMIT4args), CODEC(uint64_t), ALIKE),
	OPERATION(EXCHANGE_ID, CODEC(EXCHANGE_ID4args), CODEC(EXCHANGE_ID4resok), ON_STATE),
	OPERATION(CREATE_SESSION, CODEC(CREATE_SESSION4args), CODEC(CREATE_SESSION4resok),
                  ON_STATE),
	OPERATION(DESTROY_SESSION, CODEC(sessionid4), NULL, ON_STATE),
	OPERATION(DESTROY_CLIENTID, CODEC(uint64_t), NULL, ON_STATE),
	OPERATION(RECLAIM_COMPLETE, CODEC(bool), NULL, ON_STATE),
	OPERATION(SEEK, CODEC(SEEK4args), CODEC(SEEK4resok), NONE),
	OPERATION(ALLOCATE, CODEC(ALLOCATE4args), NULL, ALIKE),
	OPERATION(DEALLOCATE, CODEC(ALLOCATE4args), NULL, ALIKE),
	OPERATION(CLONE, CODEC(CLONE4args), NULL, ALIKE),
	OPERATION(COPY, CODEC(COPY4args), CODEC(COPY4resok), ALIKE),
	OPERATION(GETXATTR, CODEC(name4), CODEC(data4), NONE),
	OPERATION(LISTXATTRS, CODEC(LISTXATTRS4args), CODEC(LISTXATTRS4resok), NONE),
	OPERATION(SETXATTR, CODEC(SETXATTR4args), CODEC(change_info4), ONCE),
	OPERATION(REMOVEXATTR, CODEC(name4), CODEC(change_info4), ONCE),
};

/* Room for a result that the caller does not want. */
union any_result {
	struct nfs4_attrs attrs;
	struct proto_flavors flavors;
	OPEN4resok open;
};

void compound_begin_alone(struct compound *compound, uint32_t minor_version)
{
	COMPOUND4args head = {.minor_version = minor_version};

	compound->plan = (struct plan){0};
	compound->is_invalid = false;
	compound->payload = (struct slice){0};
	compound->expected = 0;
	xdrmem_create(&compound->xdr, (char *)compound->words, sizeof compound->words, XDR_ENCODE);
	xdr_COMPOUND4args(&compound->xdr, &head);
}

void compound_begin(struct compound *compound, const nfsc_handle *handle)
{
	compound_begin_alone(compound, 0);
	compound_add(compound, OP_SEQUENCE, &(SEQUENCE4args){0}, NULL);
	compound->plan.name = handle ? "GETATTR" : "SEQUENCE";
	if (handle) {
		compound->plan.handle = *handle;
		compound_put(compound, handle);
	}
}

void compound_put(struct compound *compound, const nfsc_handle *handle)
{
	compound_add(compound, handle_equals(handle, &nfs4_root_handle) ? OP_PUTROOTFH : OP_PUTFH,
	             handle, NULL);
}

void compound_add(struct compound *compound, nfs_opnum4 op, const void *arguments, void *result)
{
	const struct operation *operation = &operations[op];
	struct plan *plan = &compound->plan;
	u_int number = op;

	assert(plan->count < COMPOUND_STEPS_MAX);
	plan->steps[plan->count++] = (struct step){.op = op, .result = result};
	compound->words[COUNT_AT / sizeof(uint32_t)] = htonl(plan->count);
	if (!xdr_u_int(&compound->xdr, &number) ||
	    (operation->arguments && !operation->arguments(&compound->xdr, arguments)))
		compound->is_invalid = true;
	if (operation->name && plan->required == 0)
		plan->name = operation->name;
	if (operation->effect != EFFECT_NONE)
		compound_end_required(compound);
	plan->effect = GREATER(plan->effect, operation->effect);
	plan->opens |= op == OP_OPEN;
}

void compound_getattr(struct compound *compound, bitmap4 mask, struct nfs4_attrs *attrs)
{
	*attrs = (struct nfs4_attrs){0};
	compound_add(compound, OP_GETATTR, &mask, attrs);
}

void compound_append(struct compound *compound, data4 bytes)
{
	if (!xdr_opaque(&compound->xdr, (char *)bytes.bytes, bytes.size))
		compound->is_invalid = true;
}

void compound_use(struct compound *compound, struct nfs4_state *state)
{
	struct plan *plan = &compound->plan;
	u_int at = xdr_getpos(&compound->xdr) + BYTES_PER_XDR_UNIT + plan->use_count * STATEID_SIZE;

	assert(plan->use_count < COMPOUND_STATEIDS_MAX);
	plan->use_step = plan->count;
	plan->uses[plan->use_count++] = (struct stateid_use){.state = state, .at = at};
}

void compound_end_required(struct compound *compound)
{
	if (compound->plan.required == 0)
		compound->plan.required = compound->plan.count;
}

size_t compound_room(struct compound *compound)
{
	return sizeof compound->words - xdr_getpos(&compound->xdr);
}

bool_t xdr_compound(XDR *xdr, struct compound *compound)
{
	return !compound->is_invalid &&
	       xdr_opaque(xdr, (char *)compound->words, xdr_getpos(&compound->xdr));
}

static void overwrite(struct slice encoded, u_int at, xdrproc_t codec, void *value)
{
	XDR xdr;

	xdrmem_create(&xdr, (char *)encoded.bytes + at, (u_int)encoded.size - at, XDR_ENCODE);
	codec(&xdr, value);
}

void compound_set_sequence(struct slice encoded, uint32_t minor_version, SEQUENCE4args sequence)
{
	overwrite(encoded, MINOR_VERSION_AT, CODEC(u_int), &minor_version);
	overwrite(encoded, SEQUENCE_AT, CODEC(SEQUENCE4args), &sequence);
}

void compound_set_stateid(struct slice encoded, u_int at, stateid4 stateid)
{
	overwrite(encoded, at, CODEC(stateid4), &stateid);
}

static bool open_reply(XDR *xdr, struct slice bytes, COMPOUND4res *head)
{
	xdrmem_create(xdr, (char *)bytes.bytes, (u_int)bytes.size, XDR_DECODE);
	return xdr_COMPOUND4res(xdr, head);
}

bool reply_decode_head(struct slice bytes, struct reply_head *head)
{
	u_int op, status;
	XDR xdr;

	head->is_sequenced = false;
	if (!open_reply(&xdr, bytes, &head->compound))
		return false;
	if (head->compound.count == 0)
		return head->compound.status != NFS4_OK;
	if (!xdr_u_int(&xdr, &op) || !xdr_u_int(&xdr, &status))
		return false;
	if (status != NFS4_OK)
		return status == head->compound.status;
	head->is_sequenced = true;
	return op == OP_SEQUENCE && xdr_SEQUENCE4resok(&xdr, &head->sequence);
}

/* A failure may come under another number than the operation's, such as OP_ILLEGAL. */
static bool decode_step(struct nfs4_reply *reply, const struct step *step)
{
	xdrproc_t codec = operations[step->op].result;
	union any_result unwanted;
	u_int op;

	if (!xdr_u_int(&reply->rest, &op) || !xdr_u_int(&reply->rest, &reply->status))
		return false;
	if (reply->status != NFS4_OK)
		return true;
	if (op != step->op ||
	    (codec && !codec(&reply->rest, step->result ? step->result : &unwanted)))
		return false;
	reply->done++;
	return true;
}

/*
 * Linux 6.1 garbles a result that starts in a page's last word, such as the GETATTR
 * after a READ.
 */
static bool skip_optional_attrs(struct nfs4_reply *reply, const struct plan *plan)
{
	const struct step *step = &plan->steps[reply->done];

	if (step->op != OP_GETATTR || plan->required == 0 || reply->done < plan->required)
		return false;
	if (step->result)
		*(struct nfs4_attrs *)step->result = (struct nfs4_attrs){0};
	reply->status = NFS4ERR_SERVERFAULT;
	return true;
}

int reply_decode(struct slice bytes, const struct plan *plan, struct nfs4_reply *reply,
                 nfsc_error *error)
{
	COMPOUND4res head;
	bool is_valid = open_reply(&reply->rest, bytes, &head) && head.count <= plan->count;

	reply->status = NFS4_OK;
	reply->done = 0;
	while (is_valid && reply->status == NFS4_OK && reply->done < head.count)
		is_valid = decode_step(reply, &plan->steps[reply->done]) ||
		           skip_optional_attrs(reply, plan);
	if (is_valid && reply->status == NFS4_OK && reply->done < plan->count) {
		reply->status = head.status;
		is_valid = head.status != NFS4_OK;
	}
	if (is_valid)
		return 0;
	reply->done = 0;
	return FAIL_MALFORMED(error, "the result of %s cannot be decoded", plan->name);
}

int reply_next_entry(XDR *rest, entry4 *entry, bool *eof, nfsc_error *error)
{
	int follows = xdr_list_next(rest);
	bool_t is_last;

	if (follows > 0 && xdr_entry4(rest, entry))
		return xdr_check_entry_name(entry->name, error);
	if (follows != 0 || !xdr_bool(rest, &is_last))
		return FAIL_MALFORMED(error, "a listing is cut short, or has a name over %d bytes",
		                      XDR_NAME_MAX);
	*eof = is_last;
	return 0;
}
