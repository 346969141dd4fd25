/* Where a file on a server has data. No hole is believed until all of them have been checked. */
#ifndef CLI_COMMON_DATA_MAP_H
#define CLI_COMMON_DATA_MAP_H

#include <nfsclient.h>

struct extent {
	uint64_t start, end;
};

/* A zeroed one is unasked. */
struct data_map {
	enum { MAP_UNASKED, MAP_UNUSABLE, MAP_TRUSTED } state;
	struct extent *extents; /* in order */
	size_t count;
};

/*
 * Asks the server about a file that has these attributes, and moves the file's position. The map is
 * unusable if that fails, if the answers are doubtful, or if there are more than `most` extents.
 */
void data_map_fetch(struct data_map *map, nfsc_file *file, const nfsc_attrs *attrs, uint64_t most);
/* The first extent that ends after `offset`, or NULL. */
const struct extent *data_map_find(const struct data_map *map, uint64_t offset);
/* Leaves it unasked. */
void data_map_free(struct data_map *map);

#endif
