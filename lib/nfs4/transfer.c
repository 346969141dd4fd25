/* READ, WRITE, COMMIT and READDIR (RFC 5661, 18.22, 18.32, 18.3 and 18.23). */
#include "base/error.h"
#include "nfs4/exports.h"
#include "nfs4/ops.h"
#include "proto/hints.h"

#include <stdlib.h>

struct transfer {
	struct proto_call head;
	uint32_t op;
	uint32_t asked; /* the bytes of a read */
	union {
		READ4resok read;
		WRITE4resok write;
		uint64_t verifier;
	} reply;
	struct nfs4_attrs attrs;
	struct nfs4_call call;
};

static struct transfer *transfer_of(struct proto_call *call)
{
	return CONTAINER_OF(call, struct transfer, head);
}

static struct proto_call *start(const struct proto_route *route, struct compound *compound,
                                nfs_opnum4 op, const void *arguments, const struct proto_io *io)
{
	struct transfer *transfer = malloc(sizeof *transfer);

	if (!transfer)
		return NULL;
	transfer->head.ops = route->ops;
	transfer->op = op;
	transfer->asked = (uint32_t)compound->expected;
	compound_add(compound, op, arguments, &transfer->reply);
	/* After the READ, they vouch for its bytes. */
	if (op == OP_READ) {
		compound_end_required(compound);
		compound_getattr(compound, ATTRS_OF_FILE, &transfer->attrs);
	}
	nfs4_start(&transfer->call, route, compound,
	           &(struct nfs4_request){.event = io->event,
	                                  .is_unobserved = true,
	                                  .is_expendable = io->is_expendable});
	return &transfer->head;
}

struct proto_call *nfs4_start_read(const struct proto_route *route, const struct proto_io *io)
{
	const READ4args arguments = {.offset = io->offset,
	                             .count =
	                                     LESSER(io->size, session_read_max(session_of(route)))};
	struct compound compound;

	compound_begin(&compound, io->handle);
	compound_use(&compound, io->state);
	compound.expected = arguments.count;
	return start(route, &compound, OP_READ, &arguments, io);
}

struct proto_call *nfs4_start_write(const struct proto_route *route, const struct proto_io *io)
{
	const WRITE4args arguments = {
		.offset = io->offset,
		.stable = io->stability,
		.payload_size =
			(u_int)LESSER(io->payload.size, session_write_max(session_of(route)))};
	struct compound compound;

	compound_begin(&compound, io->handle);
	compound_use(&compound, io->state);
	compound.payload = io->payload;
	compound.payload.size = arguments.payload_size;
	return start(route, &compound, OP_WRITE, &arguments, io);
}

/* A count of 0 reaches the end of the file. */
struct proto_call *nfs4_start_commit(const struct proto_route *route, const struct proto_io *io)
{
	struct compound compound;

	compound_begin(&compound, io->handle);
	return start(route, &compound, OP_COMMIT, &(COMMIT4args){0}, io);
}

struct proto_call *nfs4_start_list(const struct proto_route *route, const struct proto_list *list)
{
	uint32_t size = LESSER(list->size, session_read_max(session_of(route)));
	const READDIR4args arguments = {
		.cookie = list->cookie,
		.verifier = list->verifier,
		.names_max = size,
		.size_max = size,
		.mask = ATTR(RDATTR_ERROR) |
	                (list->names_only ? 0 : ATTRS_OF_FILE | ATTR(FILEHANDLE))};
	struct compound compound;

	/* Ganesha leaves out the exports that this source port may not use. */
	if (handle_equals(list->handle, &nfs4_root_handle))
		rpc_service_reserve(route->server->nfs);
	compound_begin(&compound, list->handle);
	compound.expected = size;
	return start(route, &compound, OP_READDIR, &arguments,
	             &(struct proto_io){.event = list->event});
}

enum proto_state nfs4_advance(struct proto_call *call)
{
	return nfs4_call_advance(&transfer_of(call)->call);
}

int nfs4_finish_io(struct proto_call *call, struct proto_io_result *result, nfsc_error *error)
{
	struct transfer *transfer = transfer_of(call);
	const struct rpc_outcome *outcome = &transfer->call.rpc.outcome;
	const READ4resok *read = &transfer->reply.read;
	const WRITE4resok *write = &transfer->reply.write;
	int status = nfs4_finish(&transfer->call, error);

	*result = (struct proto_io_result){0};
	if (status < 0)
		return status;
	if (transfer->op == OP_READ && read->data.size > transfer->asked)
		return FAIL_MALFORMED(error, "a READ of %u bytes carries %u", transfer->asked,
		                      read->data.size);
	result->peer = outcome->peer;
	result->latency = outcome->latency;
	if (transfer->op == OP_READ) {
		result->data = (struct slice){.buffer = outcome->results.buffer,
		                              .bytes = (uint8_t *)read->data.bytes,
		                              .size = read->data.size};
		result->count = read->data.size;
		result->eof = read->eof;
		result->attrs = nfs4_attrs_to_public(&transfer->attrs);
		result->attrs_are_later = result->attrs.type != 0;
		proto_note_root(&transfer->call.route, &result->attrs, true);
	} else if (transfer->op == OP_WRITE) {
		result->count = write->count;
		result->verifier = write->verifier;
		if (write->committed <= PROTO_FILE_SYNC)
			result->stability = (enum proto_stability)write->committed;
	} else {
		result->verifier = transfer->reply.verifier;
	}
	return 0;
}

/* Most directories fit one page, whose last byte, that of its eof flag, spares the search. */
static bool peek_cookie(const struct nfs4_call *call, uint64_t *cookie)
{
	const struct slice *results = &call->rpc.outcome.results;
	bool eof = true, has_entry = false;
	XDR rest = call->reply.rest;
	nfsc_error ignored;
	entry4 entry;

	if (results->bytes[results->size - 1] != 0)
		return false;
	while (reply_next_entry(&rest, &entry, &eof, &ignored) > 0) {
		*cookie = entry.cookie;
		has_entry = true;
	}
	return has_entry && !eof;
}

int nfs4_finish_list(struct proto_call *call, struct proto_page *page, nfsc_error *error)
{
	struct transfer *transfer = transfer_of(call);
	int result = nfs4_finish(&transfer->call, error);

	if (result < 0)
		return result;
	*page = (struct proto_page){.verifier = transfer->reply.verifier,
	                            .size = transfer->call.rpc.outcome.results.size,
	                            .latency = transfer->call.rpc.outcome.latency};
	page->has_next_cookie = peek_cookie(&transfer->call, &page->next_cookie);
	return 0;
}

/* Where another export starts, only a look-up gives it, and so its flavour. */
int nfs4_next_entry(struct proto_call *call, struct proto_entry *entry, nfsc_error *error)
{
	struct nfs4_call *nfs = &transfer_of(call)->call;
	struct nfs4_attrs attrs;
	entry4 wire;
	int result;

	entry->eof = false;
	if ((result = reply_next_entry(&nfs->reply.rest, &wire, &entry->eof, error)) <= 0)
		return result;
	entry->name = (struct component){.name = wire.name.bytes, .length = wire.name.size};
	entry->cookie = wire.cookie;
	entry->attrs.type = entry->handle.size = 0;
	if (!nfs4_attrs_decode(&wire.attrs, &attrs))
		return FAIL_MALFORMED(error, "the attributes in a listing cannot be decoded");
	if (attrs.rdattr_error != NFS4_OK || !(attrs.mask & ATTR(TYPE)))
		return 1;
	owners_map(&session_of(&nfs->route)->owners, &attrs);
	entry->attrs = nfs4_attrs_to_public(&attrs);
	if (entry->attrs.type == NFSC_TYPE_DIRECTORY &&
	    nfs4_export_ends_at(nfs4_export_of(&nfs->route), entry->attrs.fsid))
		entry->attrs.type = 0;
	else
		entry->handle = attrs.filehandle;
	proto_saw(nfs->route.server, &entry->handle, &entry->attrs, nfs->started_at);
	return 1;
}

void nfs4_release_transfer(struct proto_call *call)
{
	if (call)
		nfs4_release(&transfer_of(call)->call);
	free(call);
}
