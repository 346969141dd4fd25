#include "nfs4/ranges.h"

#include "base/macros.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

static bool append(struct vector *ranges, struct range range)
{
	struct range *last =
		ranges->count > 0 ? (struct range *)ranges->items + ranges->count - 1 : NULL;

	if (range.kind == PROTO_UNLOCKED)
		return true;
	if (last && last->kind == range.kind && last->last + 1 == range.first) {
		last->last = range.last;
		return true;
	}
	if (!(last = vector_add(ranges, sizeof *last)))
		return false;
	*last = range;
	return true;
}

int ranges_apply(const struct vector *before, struct range change, struct vector *after)
{
	const struct range *items = before->items;
	bool has_room = true;

	*after = (struct vector){0};
	for (size_t i = 0; has_room && i < before->count && items[i].first < change.first; i++) {
		struct range below = items[i];

		below.last = LESSER(below.last, change.first - 1);
		has_room = append(after, below);
	}
	has_room = has_room && append(after, change);
	for (size_t i = 0; has_room && i < before->count; i++) {
		struct range above = items[i];

		above.first = GREATER(above.first, change.last + 1);
		has_room = above.last <= change.last || append(after, above);
	}
	if (has_room)
		return 0;
	free(after->items);
	return -ENOMEM;
}
