/* Path resolution, as POSIX defines it, across a server's exports. */
#ifndef NAMES_RESOLVE_H
#define NAMES_RESOLVE_H

#include "client/node.h"

#define PATH_FLAGS ((uint32_t)(NFSC_NOFOLLOW | NFSC_BENEATH))

/* Beside those two. */
enum {
	RESOLVE_NAME = 1 << 24,        /* stop at the last name, without looking it up */
	RESOLVE_MAY_LACK = 1 << 25,    /* the last name need not exist */
	RESOLVE_AFRESH = 1 << 26,      /* trust no handle from before: one was stale */
	RESOLVE_TO_MAKE = 1 << 27,     /* the last name is about to be made */
	RESOLVE_AS_DIRECTORY = 1 << 28 /* more will follow, so the cache may answer */
};

struct origin {
	nfsc_node *at;
	const char *path;
	uint32_t how;
};

/* Where a path leads. */
struct place {
	nfsc_node *node;      /* NULL if the last name was not looked up, or does not exist */
	nfsc_node *directory; /* NULL if there is no last name: an export's root, "." or ".." */
	char name[PROTO_NAME_MAX + 1];
	int64_t started_at; /* before the first look-up */
	bool is_fresh;      /* the node's attributes were fetched just now */
	bool is_held; /* the node is from an earlier call: another file may have its name now */
	bool must_be_directory; /* the path ends with a slash */
};

/* Release the place after a failure too. */
int resolve(nfsc *client, struct origin origin, struct place *place, nfsc_error *error);
void place_release(struct place *place);
struct proto_name place_name(const struct place *place);

#endif
