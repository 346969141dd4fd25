/* A reply cache that, like Linux's, knows a replay by its XID and its source port. */
#include "server.h"

static struct entry {
	uint32_t xid;
	unsigned port;
	struct buffer reply;
} entries[1024];

static struct entry *entry_for(const struct call *call)
{
	if (!plan_has(&call->plan, DO_REPLY_CACHE) || !call->procedure || !call->procedure->changes)
		return NULL;
	return &entries[call->xid % COUNT(entries)];
}

bool cache_find(const struct call *call, struct buffer *reply)
{
	const struct entry *entry = entry_for(call);
	if (!entry || entry->xid != call->xid || entry->port != call->peer.port)
		return false;
	put_bytes(reply, entry->reply.bytes, entry->reply.size);
	return true;
}

void cache_add(const struct call *call, const struct buffer *reply)
{
	struct entry *entry = entry_for(call);
	if (!entry)
		return;
	entry->xid = call->xid;
	entry->port = call->peer.port;
	entry->reply.size = 0;
	put_bytes(&entry->reply, reply->bytes, reply->size);
}

void cache_clear(void)
{
	for (size_t i = 0; i < COUNT(entries); i++)
		entries[i].port = 0;
}
