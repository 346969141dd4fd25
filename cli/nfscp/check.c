#include "check.h"

#include "../common/failure.h"
#include "../tree/content.h"
#include "destination.h"
#include "halt.h"
#include "partial.h"
#include "settings.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static int add_unless_halted(void *digest, const void *bytes, size_t size)
{
	return halted() ? -ECANCELED : digest_add(digest, bytes, size);
}

static int add_bytes(struct pump *pump, struct tree_file *file, struct digest *digest,
                     uint64_t size)
{
	int64_t count = file->tree->read_to(file, add_unless_halted, digest, size, 0, &pump->error);

	return count < 0 ? (int)count : 0;
}

/* Through a file of its own, so that the bytes come from storage and not from the writer. */
static int add_from_copy(struct pump *pump, const char *name, struct digest *digest, uint64_t size)
{
	struct tree *tree = destination.tree;
	struct tree_file *file =
		tree->open(partial_place(pump->task, name), CONTENT_READ, 0, &pump->error);

	if (!file)
		return -pump->error.code;
	int result = add_bytes(pump, file, digest, size);

	tree->abandon(file);
	return result;
}

static int check_expected(const char *hex, nfsc_error *error)
{
	if (!settings.expected || strcasecmp(hex, settings.expected) == 0)
		return 0;
	return failure_set(error, NFSC_KIND_MISMATCH, EIO, "wrong digest: it is %s, not %s", hex,
	                   settings.expected);
}

int check_old(const struct task *task, nfsc_error *error)
{
	struct place place = task->folder ? task_place(task) : destination.operand.place;
	struct tree_file *file = place.tree->open(place, CONTENT_READ, 0, error);
	char hex[DIGEST_HEX_MAX];

	if (!file || content_digest(file, settings.algorithm, hex, error) < 0)
		return -error->code;
	return check_expected(hex, error);
}

int check_in_advance(struct pump *pump)
{
	char hex[DIGEST_HEX_MAX];

	if (!settings.expected || pump->from->stream)
		return 0;
	struct digest *digest = digest_new(settings.algorithm, &pump->error);
	bool read = digest && add_bytes(pump, pump->from, digest, UINT64_MAX) == 0 &&
	            digest_finish(digest, hex, &pump->error) == 0;

	digest_free(digest);
	return read ? check_expected(hex, &pump->error) : -pump->error.code;
}

/* --verify needs the digest of the source, and --expect alone only that of the copy. */
int check_begin(struct pump *pump, const char *name)
{
	if (!settings.algorithm)
		return 0;
	pump->digest = digest_new(settings.algorithm, &pump->error);
	if (!pump->digest || pump->offset == 0)
		return pump->digest ? 0 : -pump->error.code;
	if (!settings.verify)
		return add_from_copy(pump, name, pump->digest, pump->offset);
	pump->side = AT_SOURCE;
	return add_bytes(pump, pump->from, pump->digest, pump->offset);
}

static int verify(struct pump *pump, const char *name, const char *source_hex)
{
	struct digest *digest = digest_new(settings.algorithm, &pump->error);
	char hex[DIGEST_HEX_MAX];
	bool read = digest && destination.tree->fsync(pump->to, &pump->error) == 0 &&
	            add_from_copy(pump, name, digest, UINT64_MAX) == 0 &&
	            digest_finish(digest, hex, &pump->error) == 0;

	digest_free(digest);
	if (!read)
		return -pump->error.code;
	if (strcmp(hex, source_hex) == 0)
		return 0;
	return failure_set(&pump->error, NFSC_KIND_MISMATCH, EIO,
	                   "cannot verify: the copy reads back with the digest %s, not %s", hex,
	                   source_hex);
}

int check_end(struct pump *pump, const char *name)
{
	char hex[DIGEST_HEX_MAX];

	if (!pump->digest)
		return 0;
	if (digest_finish(pump->digest, hex, &pump->error) < 0)
		return -pump->error.code;
	if (check_expected(hex, &pump->error) < 0) {
		pump->side = AT_SOURCE;
		return -pump->error.code;
	}
	return settings.verify ? verify(pump, name, hex) : 0;
}
