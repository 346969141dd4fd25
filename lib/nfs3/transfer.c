/* READ, WRITE, COMMIT, READDIR and READDIRPLUS (RFC 1813, 3.3.6, 3.3.7, 3.3.21, 3.3.16, 3.3.17). */
#include "nfs3/transfer.h"

#include "nfs3/call.h"
#include "nfs3/convert.h"

#include <assert.h>
#include <stdlib.h>

struct transfer {
	struct proto_call head;
	enum proto_state state;
	uint32_t asked; /* the bytes of data or listing */
	struct nfs_call call;
	/* Only a listing has these, so that it can be sent again as READDIR. */
	struct proto_route route;
	READDIRPLUS3args listing;
};

static struct transfer *transfer_of(struct proto_call *call)
{
	return CONTAINER_OF(call, struct transfer, head);
}

static struct proto_call *start(const struct proto_route *route, struct nfs_request request)
{
	struct transfer *transfer = malloc(sizeof *transfer);

	if (!transfer)
		return NULL;
	transfer->head.ops = route->ops;
	request.is_unobserved = request.procedure != NFS_READDIRPLUS;
	transfer->state = PROTO_PENDING;
	transfer->asked = (uint32_t)request.expected;
	nfs_start(&transfer->call, route, &request);
	return &transfer->head;
}

struct proto_call *nfs3_start_read(const struct proto_route *route, const struct proto_io *io)
{
	READ3args arguments = {.file = *io->handle, .offset = io->offset, .count = io->size};

	return start(route, (struct nfs_request){.procedure = NFS_READ,
	                                         .arguments = &arguments,
	                                         .expected = io->size,
	                                         .is_expendable = io->is_expendable,
	                                         .event = io->event});
}

struct proto_call *nfs3_start_write(const struct proto_route *route, const struct proto_io *io)
{
	u_int size = (u_int)io->payload.size;
	WRITE3args arguments = {.file = *io->handle,
	                        .offset = io->offset,
	                        .count = size,
	                        .stable = io->stability,
	                        .payload_size = size};

	return start(route, (struct nfs_request){.procedure = NFS_WRITE,
	                                         .arguments = &arguments,
	                                         .payload = io->payload,
	                                         .is_expendable = io->is_expendable,
	                                         .event = io->event});
}

/* COMMIT's arguments have the form of READ's. A count of 0 reaches the end of the file. */
struct proto_call *nfs3_start_commit(const struct proto_route *route, const struct proto_io *io)
{
	READ3args arguments = {.file = *io->handle};

	return start(route, (struct nfs_request){.procedure = NFS_COMMIT,
	                                         .arguments = &arguments,
	                                         .event = io->event});
}

/* READDIR's arguments are the first part of READDIRPLUS's. */
struct proto_call *nfs3_start_list(const struct proto_route *route, const struct proto_list *list)
{
	bool is_plain = list->names_only || route->export->lacks_listed_attrs;
	READDIRPLUS3args arguments = {.page = {.dir = *list->handle,
	                                       .cookie = list->cookie,
	                                       .verifier = list->verifier,
	                                       .count = list->size},
	                              .maxcount = list->size};
	struct proto_call *call = start(
		route, (struct nfs_request){.procedure = is_plain ? NFS_READDIR : NFS_READDIRPLUS,
	                                    .arguments = &arguments,
	                                    .expected = list->size,
	                                    .event = list->event});

	if (call) {
		transfer_of(call)->route = *route;
		transfer_of(call)->listing = arguments;
	}
	return call;
}

/* Waits for a READDIRPLUS. If the server has none, sends READDIR instead and returns true. */
static bool fall_back(struct transfer *transfer)
{
	struct nfs_request request = {.procedure = NFS_READDIR, .arguments = &transfer->listing};
	nfsc_error error;

	if (transfer->call.procedure != NFS_READDIRPLUS ||
	    nfs_finish(&transfer->call, NULL, &error) != -ENOTSUP)
		return false;
	transfer->route.export->lacks_listed_attrs = true;
	request.expected = transfer->asked;
	request.event = transfer->call.rpc.request.event;
	nfs_release(&transfer->call);
	nfs_start(&transfer->call, &transfer->route, &request);
	return true;
}

enum proto_state nfs3_advance(struct proto_call *call)
{
	struct transfer *transfer = transfer_of(call);
	struct nfs_call *nfs = &transfer->call;

	while (transfer->state == PROTO_PENDING && nfs_advance(nfs)) {
		if (nfs_has_succeeded(nfs))
			transfer->state = PROTO_SUCCEEDED;
		else if (!fall_back(transfer))
			transfer->state = nfs->refused_here || nfs->rpc.outcome.result == 0
			                          ? PROTO_REFUSED
			                          : PROTO_UNANSWERED;
	}
	return transfer->state;
}

int nfs3_finish_io(struct proto_call *call, struct proto_io_result *result, nfsc_error *error)
{
	struct nfs_call *nfs = &transfer_of(call)->call;
	union {
		READ3resok read;
		WRITE3resok write;
		COMMIT3resok commit;
	} wire;
	struct slice data = {0};
	int outcome = nfs->procedure == NFS_READ ? nfs_finish_read(nfs, transfer_of(call)->asked,
	                                                           &wire.read, &data, error)
	                                         : nfs_finish(nfs, &wire, error);

	*result = (struct proto_io_result){0};
	if (outcome < 0)
		return outcome;
	result->peer = nfs->rpc.outcome.peer;
	result->latency = nfs->rpc.outcome.latency;
	if (nfs->procedure == NFS_READ) {
		result->data = data;
		result->count = wire.read.count;
		result->eof = wire.read.eof;
		result->attrs = attrs_from_optional(&wire.read.attrs);
	} else if (nfs->procedure == NFS_WRITE) {
		result->count = wire.write.count;
		result->verifier = wire.write.verifier;
		if (wire.write.committed <= PROTO_FILE_SYNC)
			result->stability = (enum proto_stability)wire.write.committed;
	} else {
		result->verifier = wire.commit.verifier;
	}
	return 0;
}

int nfs3_finish_list(struct proto_call *call, struct proto_page *page, nfsc_error *error)
{
	struct nfs_call *nfs = &transfer_of(call)->call;
	READDIR3resok wire;
	int result = nfs_finish(nfs, &wire, error);

	if (result < 0 && fall_back(transfer_of(call)))
		result = nfs_finish(nfs, &wire, error);
	if (result < 0)
		return result;
	*page = (struct proto_page){.verifier = wire.verifier,
	                            .size = nfs->rpc.outcome.results.size,
	                            .latency = nfs->rpc.outcome.latency};
	page->has_next_cookie = nfs_peek_cookie(nfs, &page->next_cookie);
	return 0;
}

int nfs3_next_entry(struct proto_call *call, struct proto_entry *entry, nfsc_error *error)
{
	entryplus3 wire;
	int result;

	assert(transfer_of(call)->call.answered);
	entry->eof = false;
	if ((result = nfs_next_entry(&transfer_of(call)->call, &wire, &entry->eof, error)) <= 0)
		return result;
	entry->name =
		(struct component){.name = wire.entry.name.bytes, .length = wire.entry.name.size};
	entry->cookie = wire.entry.cookie;
	entry->attrs = attrs_from_optional(&wire.attrs);
	entry->handle.size = 0;
	if (wire.object.present)
		entry->handle = wire.object.post_op_fh3_u.handle;
	if (transfer_of(call)->call.is_observed)
		proto_saw(transfer_of(call)->call.server, &entry->handle, &entry->attrs,
		          transfer_of(call)->call.started_at);
	return result;
}

void nfs3_release(struct proto_call *call)
{
	if (call)
		nfs_release(&transfer_of(call)->call);
	free(call);
}
