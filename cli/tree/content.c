#include "content.h"

#include "../common/ordered.h"
#include "digest.h"
#include "reading.h"
#include "tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FILES_AT_ONCE = 64, FILES_AHEAD = 4096 };

/* Each piece of the first file is held against as much of the second. */
struct comparison {
	struct reading second;
	const char *piece; /* NULL once the first file has ended */
	bool differs;
	bool second_failed;
	nfsc_error second_error;
};

struct ordered *content_queue(ordered_fn *report)
{
	return ordered_new(report, tree_job_limit(FILES_AT_ONCE), FILES_AHEAD);
}

int content_drain(struct tree_file *file, nfsc_sink_fn *sink, void *context, nfsc_error *error)
{
	int result = reading_pass(file, sink, context, UINT64_MAX, 0, error);

	file->tree->abandon(file);
	return result;
}

int content_digest(struct tree_file *file, const struct algorithm *algorithm,
                   char hex[DIGEST_HEX_MAX], nfsc_error *error)
{
	struct digest *digest = digest_new(algorithm, error);

	if (!digest) {
		file->tree->abandon(file);
		return -error->code;
	}
	int result = content_drain(file, digest_add, digest, error);

	if (result == 0)
		result = digest_finish(digest, hex, error);
	digest_free(digest);
	return result;
}

static int take_second(void *context, const void *bytes, size_t size)
{
	struct comparison *comparison = context;

	if (!comparison->piece || memcmp(comparison->piece, bytes, size) != 0)
		comparison->differs = true;
	else
		comparison->piece += size;
	return 0;
}

static int64_t read_second(struct comparison *comparison, const char *piece, size_t size)
{
	comparison->piece = piece;

	int64_t count = reading_to(&comparison->second, take_second, comparison, size,
	                           &comparison->second_error);

	comparison->second_failed = count < 0;
	return count;
}

static int take_first(void *context, const void *bytes, size_t size)
{
	struct comparison *comparison = context;

	if (read_second(comparison, bytes, size) != (int64_t)size)
		comparison->differs = true;
	return comparison->differs ? -ECANCELED : 0;
}

static int files_differ(const struct place places[2], int *failed, nfsc_error *error)
{
	struct tree *tree = places[1].tree;
	struct tree_file *second = tree->open(places[1], CONTENT_READ, 0, error);
	struct comparison comparison = {0};

	*failed = 1;
	if (!second)
		return -error->code;
	if (reading_begin(&comparison.second, second, 0, UINT64_MAX, error) < 0) {
		tree->abandon(second);
		return -error->code;
	}
	struct tree_file *first = places[0].tree->open(places[0], CONTENT_READ, 0, error);
	int result = first ? content_drain(first, take_first, &comparison, error) : -error->code;

	if (result == 0 && read_second(&comparison, NULL, 1) == 0)
		comparison.second_failed =
			reading_confirm(&comparison.second, SECOND_READING_IF_NEEDED,
		                        &comparison.second_error) < 0;
	reading_end(&comparison.second);
	tree->abandon(second);
	*failed = comparison.second_failed;
	if (comparison.second_failed) {
		*error = comparison.second_error;
		return -error->code;
	}
	return comparison.differs ? 1 : result;
}

static int targets_differ(const struct place places[2], int *failed, nfsc_error *error)
{
	char *first = places[0].tree->readlink(places[0], error);
	char *second = first ? places[1].tree->readlink(places[1], error) : NULL;
	int result = second ? strcmp(first, second) != 0 : -error->code;

	*failed = first != NULL;
	free(first);
	free(second);
	return result;
}

int content_differs(uint32_t type, const struct place places[2], int *failed, nfsc_error *error)
{
	return (type == NFSC_TYPE_SYMLINK ? targets_differ : files_differ)(places, failed, error);
}
