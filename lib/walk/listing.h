/* Entries of one directory, as the lister has taken them from the server's pages. */
#ifndef WALK_LISTING_H
#define WALK_LISTING_H

#include "base/arena.h"
#include "base/vector.h"
#include "client/node.h"

#include <string.h>

/* A whole directory may be held, so the attributes are packed more tightly than in nfsc_attrs. */
struct listed {
	const char *name;
	const uint8_t *handle;
	uint64_t size, used, fsid, fileid;
	int64_t seconds[3]; /* of atime, mtime and ctime */
	uint32_t nanoseconds[3], nlink, uid, gid, major, minor;
	uint16_t mode;
	uint8_t type; /* 0 if the attributes and the handle are not both known */
	uint8_t handle_size, verdict;
	bool has_vanished;
	nfsc_node *node; /* from a look-up of its own; it overrides the attributes and handle */
	char *target;
	nfsc_error *error;
	struct directory *directory; /* the walk's, if it is entered */
};

/* A zeroed one is empty. */
struct listing {
	struct vector entries;
	struct arena arena;
};

/* Gives an entry that has only its name. NULL without memory. */
struct listed *listing_add(struct listing *listing, struct component name);
struct listed *listing_get(const struct listing *listing, size_t index);
void listing_sort(struct listing *listing);
void listing_free(struct listing *listing);
void listed_set_attrs(struct listed *entry, const nfsc_attrs *attrs);
nfsc_attrs listed_attrs(const struct listed *entry);
int listed_node(const struct listed *entry, nfsc_node *directory, nfsc_node **node,
                nfsc_error *error);
/* Whether a failure about one entry would be repeated for all the others. */
bool error_ends_walk(const nfsc_error *error);

#endif
