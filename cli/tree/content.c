#include "content.h"

#include "../common/ordered.h"
#include "digest.h"
#include "reading.h"
#include "tree.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FILES_AT_ONCE = 64, FILES_AHEAD = 4096, SPARSE_SIZE_MIN = 1 << 20 };

/* Each piece of the first file is held against as much of the second. */
struct comparison {
	struct reading second;
	const char *piece; /* NULL once the first file has ended */
	bool differs;
	bool second_failed;
	nfsc_error second_error;
};

struct hashing {
	struct reading reading;
	struct digest *digest;
	const atomic_bool *is_stopped;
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

static int add_to_digest(void *context, const void *bytes, size_t size)
{
	struct hashing *hashing = context;

	if (hashing->is_stopped && *hashing->is_stopped)
		return -ECANCELED;
	if (digest_skip_to(hashing->digest, hashing->reading.offset) < 0)
		return -EIO;
	return digest_add(hashing->digest, bytes, size);
}

static int hash_range(struct hashing *hashing, struct tree_file *file, uint64_t size,
                      nfsc_error *error)
{
	struct reading *reading = &hashing->reading;

	if (reading_begin(reading, file, 0, size, error) < 0 ||
	    (digest_is_sparse(hashing->digest)
	             ? reading_data_to(reading, add_to_digest, hashing, error)
	             : reading_to(reading, add_to_digest, hashing, UINT64_MAX, error)) < 0)
		return -error->code;
	if (digest_skip_to(hashing->digest, reading->offset) < 0)
		return nfsc_error_set(error, EIO, "cannot compute the digest");
	return 0;
}

int content_hash(struct tree_file *file, uint64_t size, struct digest *digest,
                 const atomic_bool *is_stopped, nfsc_error *error)
{
	struct hashing hashing = {.digest = digest, .is_stopped = is_stopped};
	int result = hash_range(&hashing, file, size, error);

	reading_end(&hashing.reading);
	return result;
}

int content_digest(struct tree_file *file, const struct algorithm *algorithm,
                   char hex[DIGEST_HEX_MAX], nfsc_error *error)
{
	struct hashing hashing = {.digest = algorithm ? digest_new(algorithm, error)
	                                              : digest_new_sparse(error)};
	bool is_read = hashing.digest && hash_range(&hashing, file, UINT64_MAX, error) == 0 &&
	               reading_confirm(&hashing.reading, SECOND_READING_IF_NEEDED, error) == 0 &&
	               digest_finish(hashing.digest, hex, error) == 0;

	reading_end(&hashing.reading);
	digest_free(hashing.digest);
	file->tree->abandon(file);
	return is_read ? 0 : -error->code;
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

/* By their digests, for which holes are not read. It closes `second`. */
static int sparse_files_differ(struct place place, struct tree_file *second, int *failed,
                               nfsc_error *error)
{
	char first_hex[DIGEST_HEX_MAX], second_hex[DIGEST_HEX_MAX];

	if (content_digest(second, NULL, second_hex, error) < 0)
		return -error->code;
	struct tree_file *first = place.tree->open(place, CONTENT_READ, 0, error);

	*failed = 0;
	if (!first || content_digest(first, NULL, first_hex, error) < 0)
		return -error->code;
	return strcmp(first_hex, second_hex) != 0;
}

static int files_differ(const struct place places[2], int *failed, nfsc_error *error)
{
	struct tree *tree = places[1].tree;
	struct tree_file *second = tree->open(places[1], CONTENT_READ, 0, error);
	struct comparison comparison = {0};

	*failed = 1;
	if (!second)
		return -error->code;
	if (second->attrs.size > SPARSE_SIZE_MIN && second->attrs.used < second->attrs.size / 4)
		return sparse_files_differ(places[0], second, failed, error);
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
