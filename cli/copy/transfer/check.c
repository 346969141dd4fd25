#include "transfer.h"

#include "../../common/failure.h"
#include "../../tree/content.h"
#include "../core/task.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

static int add_bytes(struct transfer *transfer, struct tree_file *file, struct digest *digest,
                     uint64_t size)
{
	return content_hash(file, size, digest, &transfer->task->copier->stopped, &transfer->error);
}

/* Unless a digest is expected, any kind will do, and the sparse one spares reading the holes. */
static struct digest *new_digest(struct transfer *transfer, bool is_sparse)
{
	return is_sparse ? digest_new_sparse(&transfer->error)
	                 : digest_new(transfer->task->copier->settings.algorithm, &transfer->error);
}

/* Through a file of its own, so that the bytes come from storage and not from the writer. */
static int add_from_copy(struct transfer *transfer, const char *name, struct digest *digest,
                         uint64_t size)
{
	struct tree *tree = transfer->task->copier->dest.tree;
	struct tree_file *file =
		tree->open(partial_place(transfer->task, name), CONTENT_READ, 0, &transfer->error);

	if (!file)
		return -transfer->error.code;
	int result = add_bytes(transfer, file, digest, size);

	tree->abandon(file);
	return result;
}

static int check_expected(struct copier *copier, const char *hex, nfsc_error *error)
{
	if (!copier->settings.expected || strcasecmp(hex, copier->settings.expected) == 0)
		return 0;
	return FAIL_AS(error, NFSC_KIND_MISMATCH, EIO, "wrong digest: it is %s, not %s", hex,
	               copier->settings.expected);
}

int check_old(const struct task *task, nfsc_error *error)
{
	struct copier *copier = task->copier;
	struct place place = task->dir ? task_place(task) : copier->dest.operand.place;
	struct tree_file *file = place.tree->open(place, CONTENT_READ, 0, error);
	char hex[DIGEST_HEX_MAX];

	if (!file || content_digest(file, copier->settings.algorithm, hex, error) < 0)
		return -error->code;
	return check_expected(copier, hex, error);
}

int check_in_advance(struct transfer *transfer)
{
	struct copier *copier = transfer->task->copier;
	char hex[DIGEST_HEX_MAX];

	if (!copier->settings.expected || transfer->from->stream)
		return 0;
	struct digest *digest = new_digest(transfer, false);
	bool read = digest && add_bytes(transfer, transfer->from, digest, UINT64_MAX) == 0 &&
	            digest_finish(digest, hex, &transfer->error) == 0;

	digest_free(digest);
	return read ? check_expected(copier, hex, &transfer->error) : -transfer->error.code;
}

/* --verify needs the digest of the source, and --expect alone only that of the copy. */
int check_begin(struct transfer *transfer, const char *name)
{
	struct copier *copier = transfer->task->copier;

	if (!copier->settings.algorithm)
		return 0;
	transfer->digest =
		new_digest(transfer, !copier->settings.expected && transfer_makes_holes(transfer));
	if (!transfer->digest || transfer->offset == 0)
		return transfer->digest ? 0 : -transfer->error.code;
	if (!copier->settings.verify)
		return add_from_copy(transfer, name, transfer->digest, transfer->offset);
	transfer->side = AT_SOURCE;
	return add_bytes(transfer, transfer->from, transfer->digest, transfer->offset);
}

static int verify(struct transfer *transfer, const char *name, const char *source_hex)
{
	struct copier *copier = transfer->task->copier;
	struct digest *digest = new_digest(transfer, digest_is_sparse(transfer->digest));
	char hex[DIGEST_HEX_MAX];
	bool read = digest && copier->dest.tree->fsync(transfer->to, &transfer->error) == 0 &&
	            add_from_copy(transfer, name, digest, UINT64_MAX) == 0 &&
	            digest_finish(digest, hex, &transfer->error) == 0;

	digest_free(digest);
	if (!read)
		return -transfer->error.code;
	if (strcmp(hex, source_hex) == 0)
		return 0;
	return FAIL_AS(&transfer->error, NFSC_KIND_MISMATCH, EIO,
	               "cannot verify: the copy reads back with the digest %s, not %s", hex,
	               source_hex);
}

int check_end(struct transfer *transfer, const char *name)
{
	struct copier *copier = transfer->task->copier;
	char hex[DIGEST_HEX_MAX];

	if (!transfer->digest)
		return 0;
	if (digest_finish(transfer->digest, hex, &transfer->error) < 0)
		return -transfer->error.code;
	if (check_expected(copier, hex, &transfer->error) < 0) {
		transfer->side = AT_SOURCE;
		return -transfer->error.code;
	}
	return copier->settings.verify ? verify(transfer, name, hex) : 0;
}
