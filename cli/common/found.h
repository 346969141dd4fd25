/* An operand that has been looked up, and questions about nodes. */
#ifndef CLI_COMMON_FOUND_H
#define CLI_COMMON_FOUND_H

#include "remote.h"

struct found {
	nfsc_node *node;
	char *target;
	nfsc_attrs attrs;
};

/* `flags` is NFSC_NOFOLLOW or 0. A glob's match needs no call, unless it is followed. */
int found_fetch(struct found *found, const struct remote *remote, uint32_t flags,
                nfsc_error *error);
/* Reads the target, if it is a symlink. */
int found_read_target(struct found *found, const struct remote *remote, nfsc_error *error);
/* Takes a struct found, and fits struct ahead. */
void found_release(void *found);

bool same_handles(const nfsc_node *a, const nfsc_node *b);
/* False for a directory above the exports. */
bool same_export(const nfsc_node *a, const nfsc_node *b);
/* True for a directory above the exports too. */
bool is_export_root(const nfsc_node *node);

#endif
