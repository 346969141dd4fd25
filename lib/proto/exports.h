/* The server's export list. Once it has been fetched, only `is_foreign` changes. */
#ifndef PROTO_EXPORTS_H
#define PROTO_EXPORTS_H

#include "base/arena.h"
#include "base/vector.h"
#include "proto/proto.h"

struct export_item {
	nfsc_export public;     /* its path is clean */
	const char *listed_as;  /* as the server spells it */
	atomic_bool is_foreign; /* it has turned out to be for other hosts, inside one for ours */
};

struct exports {
	struct vector items; /* sorted by path */
	struct arena arena;
	bool is_missing; /* the server would not give one */
	_Atomic int64_t checked_at;
	struct exports *older; /* the list that it replaced, whose items may still be lent */
};

/* Fetches the list again, if one is held that is over a second old. 1 if it has changed. */
int exports_refresh(const struct proto_route *route, nfsc_error *error);
/* Lends the latest list for as long as the server lives, and fetches the first. */
int exports_of(const struct proto_route *route, const struct exports **exports, nfsc_error *error);
/* For a back end's fetch. The text and the clients must be in the list's arena. */
int exports_add(struct exports *exports, const char *listed_as, const char *const *clients,
                nfsc_error *error);
void exports_free(struct exports *exports);
const struct export_item *exports_get(const struct exports *exports, size_t index);
/* The export whose path is the first `length` bytes of `path`, unless it is foreign; or NULL. */
struct export_item *exports_find(const struct exports *exports, const char *path, size_t length);
/* Whether a listed export is below `path`. */
bool exports_are_below(const struct exports *exports, const char *path);
void exports_hint(const struct exports *exports, nfsc_error *error);

#endif
