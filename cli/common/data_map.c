#include "data_map.h"

#include "base/macros.h"
#include "base/vector.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

enum { EXTENTS_MAX = 1 << 16 };
/* A file system lists a few extents in the inode, and the rest in blocks that count as used. */
enum { BLOCK_SIZE = 4096, EXTENTS_IN_INODE = 4, EXTENTS_IN_BLOCK = 128 };

static bool find_extents(struct data_map *map, nfsc_file *file, uint64_t size, uint64_t most)
{
	for (int64_t end = 0; (uint64_t)end < size;) {
		if (map->count == most)
			return false;
		int64_t start = nfsc_seek(file, end, NFSC_SEEK_DATA, NULL);
		struct extent *extents;

		if (start < 0 || (uint64_t)start >= size)
			return start >= 0 || start == -ENXIO;
		if ((end = nfsc_seek(file, start, NFSC_SEEK_HOLE, NULL)) <= start ||
		    !(extents = array_grow(map->extents, map->count, sizeof *extents)))
			return false;
		map->extents = extents;
		extents[map->count++] = (struct extent){.start = (uint64_t)start,
		                                        .end = LESSER((uint64_t)end, size)};
	}
	return true;
}

/* Space that the extents do not account for may be data that the server calls a hole. */
static bool accounts_for(const struct data_map *map, uint64_t used)
{
	uint64_t blocks = map->count > EXTENTS_IN_INODE ? 1 + map->count / EXTENTS_IN_BLOCK : 0;

	for (size_t i = 0; i < map->count; i++)
		blocks += (map->extents[i].end + BLOCK_SIZE - 1) / BLOCK_SIZE -
		          map->extents[i].start / BLOCK_SIZE;
	return used / BLOCK_SIZE + (used % BLOCK_SIZE > 0) <= blocks;
}

void data_map_fetch(struct data_map *map, nfsc_file *file, const nfsc_attrs *attrs, uint64_t most)
{
	bool is_found =
		find_extents(map, file, LESSER(attrs->size, INT64_MAX), LESSER(most, EXTENTS_MAX));

	map->state = is_found && accounts_for(map, attrs->used) ? MAP_TRUSTED : MAP_UNUSABLE;
}

const struct extent *data_map_find(const struct data_map *map, uint64_t offset)
{
	size_t low = 0, high = map->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (map->extents[middle].end <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low < map->count ? &map->extents[low] : NULL;
}

void data_map_free(struct data_map *map)
{
	free(map->extents);
	*map = (struct data_map){0};
}
