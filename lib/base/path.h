/* Paths as text. */
#ifndef BASE_PATH_H
#define BASE_PATH_H

#include "base/error.h"
#include <stdbool.h>

enum { PATH_LIMIT = 16384 };

struct component {
	const char *name;
	size_t length; /* 0 at the end */
};

/* Moves `*path` past its next component. */
struct component path_next(const char **path);
bool path_is_spent(const char *path);
bool component_is(struct component component, const char *name);
/* Whether `prefix` is `path` or a directory above it. Both are absolute and clean. */
bool path_holds(const char *prefix, const char *path);
/* The bytes that path_append writes, with the NUL. */
size_t path_join_size(const char *directory, size_t name_length);
/* `out` may be `directory`. An empty directory gives the bare name. */
void path_append(char *out, const char *directory, struct component name);
/* Appends components to a clean path, without ".", up to the first "..". Returns what is left. */
const char *path_extend(char *clean, const char *path);

static inline int path_fail_too_long(nfsc_error *error)
{
	return FAIL(error, ENAMETOOLONG, "the path is over the limit of %d bytes", PATH_LIMIT);
}

#endif
