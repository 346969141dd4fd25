/* A file or folder to be shown, and the words for its attributes. */
#ifndef CLI_COMMON_ITEM_H
#define CLI_COMMON_ITEM_H

#include "remote.h"

struct item {
	const struct remote *origin;
	const char *path;   /* as a plain listing prints it */
	const char *below;  /* the end of `path` that is relative to `origin`; "" for itself */
	const char *target; /* of a symlink, if it was read; else NULL */
	nfsc_attrs attrs;
};

/* An operand that has been looked up. */
struct found {
	nfsc_node *node;
	char *target;
	nfsc_attrs attrs;
};

/* Looks an operand up, with NFSC_NOFOLLOW or 0. A glob's match needs no call, unless followed. */
int found_fetch(struct found *found, const struct remote *remote, uint32_t flags,
                nfsc_error *error);
/* Reads the target, if it is a symlink. */
int found_read_target(struct found *found, const struct remote *remote, nfsc_error *error);
/* Takes a struct found, and fits struct ahead. */
void found_release(void *found);

bool same_handles(const nfsc_node *a, const nfsc_node *b);

/* One line of nfsls --json. Returns output_ok(). */
bool item_print_json(const struct item *item);

enum { MODE_TEXT_SIZE = 11, OWNER_NAME_MAX = 256 };

/* Such as "drwxr-xr-x". Returns `text`. */
const char *mode_text(char text[MODE_TEXT_SIZE], const nfsc_attrs *attrs);
/* By this machine's tables, or else the number. Each is lent until it is next called. */
const char *user_name(uint32_t uid);
const char *group_name(uint32_t gid);

#endif
