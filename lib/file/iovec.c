#include "file/iovec.h"

#include "base/error.h"

#include <stdbool.h>
#include <string.h>

int64_t iovec_check(const nfsc_iovec *vector, size_t count, uint64_t offset, nfsc_error *error)
{
	uint64_t total = 0;

	for (size_t i = 0; i < count; i++) {
		if (!vector || (!vector[i].base && vector[i].size > 0))
			return FAIL_USAGE(error, "a buffer is null");
		if (offset > INT64_MAX || vector[i].size > INT64_MAX - offset - total)
			return FAIL_AS(error, NFSC_KIND_USAGE, EOVERFLOW,
			               "the range reaches past 2^63 - 1");
		total += vector[i].size;
	}
	return (int64_t)total;
}

static void copy(struct iovec_cursor *cursor, char *bytes, size_t size, bool into_vector)
{
	while (size > 0) {
		size_t piece = LESSER(size, cursor->part->size - cursor->used);
		char *place;

		if (piece == 0) {
			*cursor = (struct iovec_cursor){.part = cursor->part + 1};
			continue;
		}
		place = (char *)cursor->part->base + cursor->used;
		memcpy(into_vector ? place : bytes, into_vector ? bytes : place, piece);
		cursor->used += piece;
		bytes += piece;
		size -= piece;
	}
}

int iovec_fill(void *context, const void *bytes, size_t size)
{
	copy(context, (char *)bytes, size, true);
	return 0;
}

int64_t iovec_drain(void *context, void *buffer, size_t size)
{
	copy(context, buffer, size, false);
	return (int64_t)size;
}
