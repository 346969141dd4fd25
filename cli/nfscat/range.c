#include "range.h"

#include "../common/failure.h"
#include "../common/memory.h"
#include "../common/output.h"
#include "../tree/reading.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The search for lines reads ever larger blocks: a few cost little, and many cost few trips. */
enum { FIRST_BLOCK = 64 << 10, LARGEST_BLOCK = 4 << 20 };

static int shrank(nfsc_file *file, uint64_t end, nfsc_error *error)
{
	return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE,
	               "the file shrank while it was read: it had %" PRIu64
	               " bytes, and has none at %" PRIu64,
	               nfsc_file_attrs(file)->size, end);
}

/* Counts newlines off `wanted`, from the end. Returns the byte after the last one, or NULL. */
static const char *count_back(const char *block, size_t size, uint64_t *wanted)
{
	const char *newline;

	while ((newline = memrchr(block, '\n', size))) {
		if (--*wanted == 0)
			return newline + 1;
		size = (size_t)(newline - block);
	}
	return NULL;
}

static int64_t start_of_last_lines(nfsc_file *file, uint64_t size, uint64_t lines,
                                   nfsc_error *error)
{
	char *block = must(malloc(LARGEST_BLOCK));
	size_t block_size = FIRST_BLOCK;
	uint64_t offset = size - 1; /* the last byte ends a line, whatever it is */
	int64_t start = 0;

	while (offset > 0 && start == 0) {
		size_t wanted = offset < block_size ? (size_t)offset : block_size;
		const char *line;

		offset -= wanted;
		int64_t got = nfsc_pread(file, block, wanted, offset, error);

		if (got < 0)
			start = got;
		else if ((size_t)got < wanted)
			start = shrank(file, offset + (uint64_t)got, error);
		else if ((line = count_back(block, wanted, &lines)))
			start = (int64_t)offset + (line - block);
		if (block_size < LARGEST_BLOCK)
			block_size *= 4;
	}
	free(block);
	return start;
}

int64_t range_start(const struct range *range, nfsc_file *file, nfsc_error *error)
{
	uint64_t size = nfsc_file_attrs(file)->size;

	if (range->origin == RANGE_FROM_START)
		return range->distance < INT64_MAX ? (int64_t)range->distance : INT64_MAX;
	if (size > INT64_MAX)
		return nfsc_error_set(error, EOVERFLOW, "cannot find the end of the file");
	if (range->distance >= size)
		return 0;
	if (range->origin == RANGE_FROM_END || range->distance == 0)
		return (int64_t)(size - range->distance);
	return start_of_last_lines(file, size, range->distance, error);
}

static int print_bytes(void *context, const void *bytes, size_t size)
{
	(void)context;
	return output_write(bytes, size) ? 0 : -EIO;
}

int range_print(const struct range *range, struct tree_file *file, nfsc_error *error)
{
	int64_t found = range_start(range, tree_remote_file(file), error);

	if (found < 0)
		return (int)found;

	uint64_t start = (uint64_t)found;
	uint64_t length = range->length;

	if (length == 0 || start > file->attrs.size)
		return 0;
	/* What is counted from the end stops there, even if the file grows. */
	if (range->origin != RANGE_FROM_START && file->attrs.size - start < length)
		length = file->attrs.size - start;
	return reading_pass(file, print_bytes, NULL, length, start, error);
}
