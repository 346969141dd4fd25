/* The server's export list. It never changes once it has been fetched. */
#ifndef FS_EXPORTS_H
#define FS_EXPORTS_H

#include "base/arena.h"
#include "base/vector.h"
#include "nfs/server.h"

struct export_item {
	nfsc_export public;    /* its path is clean */
	const char *listed_as; /* what MNT wants */
};

struct exports {
	struct vector items; /* sorted by path */
	struct arena arena;
	bool is_missing; /* the server would not give one */
};

int exports_fetch(const struct nfs_route *route, struct exports **exports, nfsc_error *error);
void exports_free(struct exports *exports);
const struct export_item *exports_get(const struct exports *exports, size_t index);
/* For the export whose path is the first `length` bytes of `path`. NULL if there is none. */
const struct export_item *exports_find(const struct exports *exports, const char *path,
                                       size_t length);
/* Whether a listed export is below `path`. */
bool exports_are_below(const struct exports *exports, const char *path);
void exports_hint(const struct exports *exports, nfsc_error *error);

#endif
