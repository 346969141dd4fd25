#include "found.h"

#include "base/attrs.h"

#include <stdlib.h>
#include <string.h>

int found_fetch(struct found *found, const struct remote *remote, uint32_t flags, nfsc_error *error)
{
	const nfsc_entry *match = remote->match;

	if (match && match->node &&
	    ((flags & NFSC_NOFOLLOW) || match->attrs->type != NFSC_TYPE_SYMLINK)) {
		found->node = nfsc_node_ref(match->node);
		found->attrs = *match->attrs;
		return 0;
	}
	found->node = nfsc_lookup(remote->client, NULL, remote->path, flags, &found->attrs, error);
	return found->node ? 0 : -error->code;
}

int found_read_target(struct found *found, const struct remote *remote, nfsc_error *error)
{
	if (found->attrs.type != NFSC_TYPE_SYMLINK)
		return 0;
	found->target = nfsc_readlink(remote->client, found->node, "", 0, error);
	return found->target ? 0 : -error->code;
}

void found_release(void *found)
{
	struct found *released = found;

	nfsc_node_unref(released->node);
	free(released->target);
	*released = (struct found){0};
}

bool same_handles(const nfsc_node *a, const nfsc_node *b)
{
	return handle_equals(nfsc_node_handle(a), nfsc_node_handle(b));
}

bool same_export(const nfsc_node *a, const nfsc_node *b)
{
	const char *first = nfsc_node_export(a);
	const char *second = nfsc_node_export(b);

	return first && second && strcmp(first, second) == 0;
}

bool is_export_root(const nfsc_node *node)
{
	const char *export = nfsc_node_export(node);

	return !export || strcmp(export, nfsc_node_path(node)) == 0;
}
