#include "identity.h"

#include "../common/found.h"
#include "../common/times.h"
#include "tree.h"

#include <stddef.h>
#include <string.h>

enum { CONNECTIONS_MAX = 16 };

static const nfsc_node *node_of(const struct tree_item *found)
{
	return (const nfsc_node *)found->node;
}

void identity_of(const struct tree_item *found, struct identity *identity)
{
	memset(identity, 0, sizeof *identity);
	identity->tree = found->tree;
	identity->fsid = found->attrs.fsid;
	identity->fileid = found->attrs.fileid;
	identity->size = found->attrs.size;
	identity->mtime = found->attrs.mtime;
	if (found->tree->client) {
		const nfsc_handle *handle = nfsc_node_handle(node_of(found));

		identity->handle.size = handle->size;
		memcpy(identity->handle.bytes, handle->bytes, handle->size);
	}
}

int identity_compare(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct identity, handle) + sizeof(nfsc_handle));
}

static size_t get_connections(nfsc *client, nfsc_connection connections[CONNECTIONS_MAX])
{
	int count = nfsc_get_connections(client, connections, CONNECTIONS_MAX, NULL);

	return count < 0 ? 0 : count > CONNECTIONS_MAX ? CONNECTIONS_MAX : (size_t)count;
}

static bool is_same_server(nfsc *a, nfsc *b)
{
	nfsc_connection ours[CONNECTIONS_MAX];
	nfsc_connection theirs[CONNECTIONS_MAX];
	size_t our_count = get_connections(a, ours);
	size_t their_count = get_connections(b, theirs);

	for (size_t i = 0; i < our_count; i++)
		for (size_t k = 0; k < their_count; k++)
			if (strcmp(ours[i].service, "NFS") == 0 &&
			    ours[i].remote_port == theirs[k].remote_port &&
			    strcmp(ours[i].remote_address, theirs[k].remote_address) == 0)
				return true;
	return a == b;
}

static bool is_same_on_server(const struct tree_item *a, const struct tree_item *b)
{
	const nfsc_node *ours = node_of(a);
	const nfsc_node *theirs = node_of(b);

	if (nfsc_node_handle(ours)->size == 0 || nfsc_node_handle(theirs)->size == 0)
		return false;
	if (strcmp(nfsc_node_path(ours), nfsc_node_path(theirs)) == 0 || same_handles(ours, theirs))
		return true;
	/* Only another export gives the same file another handle. */
	return a->attrs.fileid != 0 && a->attrs.fsid == b->attrs.fsid && !same_export(ours, theirs);
}

bool tree_item_is_same(const struct tree_item *a, const struct tree_item *b)
{
	if (!a->node || !b->node || a->attrs.fileid != b->attrs.fileid ||
	    a->attrs.type != b->attrs.type)
		return false;
	nfsc *ours = a->tree->client;
	nfsc *theirs = b->tree->client;

	if (!ours && !theirs)
		return a->attrs.fsid == b->attrs.fsid;
	if (ours && theirs && is_same_server(ours, theirs))
		return is_same_on_server(a, b);
	/*
	 * Two servers may well share an fsid and a fileid, but not also a ctime to the nanosecond.
	 * That is one server with two addresses, or a mount of it.
	 */
	return a->attrs.fileid != 0 && a->attrs.ctime.nanoseconds != 0 &&
	       time_compare(a->attrs.ctime, b->attrs.ctime) == 0;
}
