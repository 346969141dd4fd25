#ifndef BASE_SNAPSHOTS_H
#define BASE_SNAPSHOTS_H

#include <stdbool.h>
#include <string.h>

/* Whether file systems show their snapshots in a directory of this name, which a slash ends. */
static inline bool is_snapshot_name(const char *name)
{
	size_t length = strcspn(name, "/");

	return (length == strlen(".snapshot") && memcmp(name, ".snapshot", length) == 0) ||
	       (length == strlen(".zfs") && memcmp(name, ".zfs", length) == 0);
}

#endif
