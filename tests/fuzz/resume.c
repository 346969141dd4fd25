/*
 * The state behind nfscp --resume. One run records its progress in a directory in memory; then
 * things change, and a second run must go on from there only if nothing did.
 *
 * The input is two bytes of changes, the progress (four bytes), how many bytes to drop from the
 * state's end (one), and bytes that are XORed onto the state and may make it longer.
 */
#include "fuzz.h"

#include "../../cli/copy/transfer/resume.h"
#include "base/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_MAX = 1024, OUR_UID = 1000 };

enum change {
	SOURCE_FILEID = 1 << 0,
	SOURCE_SIZE = 1 << 1,
	SOURCE_MTIME = 1 << 2,
	SOURCE_CTIME = 1 << 3,
	PARTIAL_FILEID = 1 << 4,
	PARTIAL_SHORTER = 1 << 5,
	PARTIAL_LINKED = 1 << 6,
	PARTIAL_OWNER = 1 << 7,
	STATE_OWNER = 1 << 8,
	HARMFUL = 2 * STATE_OWNER - 1,
	PARTIAL_LONGER = 1 << 9,
	CHECK_MENDED = 1 << 10 /* as in a state of another version, or from another program */
};

struct stored_file {
	struct tree_file file;
	bool exists;
	char text[TEXT_MAX + 1]; /* of the state */
};

static struct stored_file state, partial;

static struct stored_file *file_at(struct place place)
{
	return strstr(place.name, ".state") ? &state : &partial;
}

static struct tree_file *open_file(struct place place, uint32_t flags, uint32_t mode,
                                   nfsc_error *error)
{
	struct stored_file *stored = file_at(place);
	nfsc_attrs fresh = {.type = NFSC_TYPE_FILE, mode, .nlink = 1, .uid = OUR_UID, .fileid = 7};

	if (stored->exists ? flags & NFSC_EXCLUSIVE : !(flags & NFSC_CREATE)) {
		nfsc_error_set(error, stored->exists ? EEXIST : ENOENT, place.name);
		return NULL;
	}
	if (!stored->exists)
		*stored = (struct stored_file){.file = {.tree = place.tree, .attrs = fresh},
		                               .exists = true};
	return &stored->file;
}

static struct tree_node *look_up(struct place place, uint32_t flags, nfsc_attrs *attrs,
                                 nfsc_error *error)
{
	struct tree_file *file = open_file(place, flags, 0, error);

	if (file)
		*attrs = file->attrs;
	return (struct tree_node *)file;
}

static void unref(struct tree_node *node)
{
	(void)node;
}

static int unlink_file(struct place place, nfsc_error *error)
{
	bool existed = file_at(place)->exists;

	file_at(place)->exists = false;
	return existed ? 0 : nfsc_error_set(error, ENOENT, place.name);
}

static int64_t read_state(struct tree_file *file, nfsc_sink_fn *sink, void *context, uint64_t size,
                          uint64_t offset, nfsc_error *error)
{
	int result;

	REQUIRE(file == &state.file && offset == 0 && size >= file->attrs.size);
	result = sink(context, state.text, (size_t)file->attrs.size);
	return result < 0 ? nfsc_error_set(error, -result, NULL) : (int64_t)file->attrs.size;
}

static int write_state(struct tree_file *file, const void *bytes, size_t size, uint64_t offset,
                       nfsc_error *error)
{
	(void)error;
	REQUIRE(file == &state.file && offset == 0 && size >= file->attrs.size && size <= TEXT_MAX);
	memcpy(state.text, bytes, size);
	file->attrs.size = size;
	return 0;
}

static int resize(struct tree_file *file, const nfsc_change *change, nfsc_error *error)
{
	(void)error;
	REQUIRE(change->set == NFSC_SET_SIZE);
	file->attrs.size = change->size;
	return 0;
}

static int succeed(struct tree_file *file, nfsc_error *error)
{
	(void)file, (void)error;
	return 0;
}

static void abandon(struct tree_file *file)
{
	(void)file;
}

static struct tree tree = {.lookup = look_up,
                           .unref = unref,
                           .open = open_file,
                           .unlink = unlink_file,
                           .read_to = read_state,
                           .write = write_state,
                           .fsetattr = resize,
                           .fsync = succeed,
                           .check_unchanged = succeed,
                           .close = succeed,
                           .abandon = abandon};
static const nfsc_attrs source_attrs = {.type = NFSC_TYPE_FILE,
                                        .size = UINT32_MAX,
                                        .fileid = 5,
                                        .mtime = {1700000000, 1},
                                        .ctime = {1700000002, 3}};

static struct transfer start_run(struct tree_file *source)
{
	static struct copier copier = {.dest.tree = &tree};
	static struct directory dir;
	static struct task task = {.copier = &copier, .name = "file", .dir = &dir};
	struct transfer transfer = {.task = &task, .from = source};
	char name[PARTIAL_NAME_MAX];

	REQUIRE(resume_open(&transfer, name) == 0 && transfer.to == &partial.file && state.exists);
	REQUIRE(partial.file.attrs.size == transfer.offset);
	return transfer;
}

static void record_progress(uint64_t progress)
{
	struct tree_file source = {.tree = &tree, .attrs = source_attrs};
	struct transfer transfer;

	state.exists = partial.exists = false;
	transfer = start_run(&source);
	REQUIRE(transfer.offset == 0);
	transfer.offset = partial.file.attrs.size = progress;
	REQUIRE(resume_record(&transfer) == 0);
}

static void change_files(unsigned changes, nfsc_attrs *source)
{
	nfsc_attrs *attrs = &partial.file.attrs;

	source->fileid += !!(changes & SOURCE_FILEID);
	source->size += !!(changes & SOURCE_SIZE);
	source->mtime.nanoseconds += !!(changes & SOURCE_MTIME);
	source->ctime.nanoseconds += !!(changes & SOURCE_CTIME);
	attrs->fileid += !!(changes & PARTIAL_FILEID);
	attrs->nlink += !!(changes & PARTIAL_LINKED);
	attrs->uid += !!(changes & PARTIAL_OWNER);
	state.file.attrs.uid += !!(changes & STATE_OWNER);
	if (changes & PARTIAL_SHORTER)
		attrs->size -= attrs->size > 0;
	else if (changes & PARTIAL_LONGER)
		attrs->size += 1000;
}

static void damage_state(struct input input, bool mends_check)
{
	size_t size = (size_t)state.file.attrs.size, dropped = (size_t)take_number(&input, 1);
	char *check;

	input = take_bytes(&input, TEXT_MAX / 2 + 1);
	for (size_t i = 0; i < input.size; i++)
		state.text[i] = (char)(state.text[i] ^ input.bytes[i]);
	size = input.size > size ? input.size : size;
	if (mends_check && (check = strstr(state.text, "check "))) {
		*check = '\0';
		size = (size_t)(check - state.text);
		size += (size_t)sprintf(check, "check %016" PRIx64 "\n", hash_text(state.text));
	}
	state.file.attrs.size = dropped < size ? size - dropped : 0;
}

static bool same_text(const struct stored_file *a, const struct stored_file *b)
{
	return a->file.attrs.size == b->file.attrs.size &&
	       memcmp(a->text, b->text, (size_t)a->file.attrs.size) == 0;
}

/* Each run has a number of its own, which comes last but for the check. */
static bool same_but_for_the_run(const struct stored_file *a, const struct stored_file *b)
{
	const char *run = strstr(b->text, "\nrun ");

	return run && a->file.attrs.size == b->file.attrs.size &&
	       memcmp(a->text, b->text, (size_t)(run - b->text)) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {.bytes = data, .size = size};
	unsigned changes = (unsigned)take_number(&input, 2);
	uint64_t progress = take_word(&input), available, offset;
	struct tree_file source = {.tree = &tree, .attrs = source_attrs};
	struct stored_file recorded, found;

	record_progress(progress);
	recorded = state;
	change_files(changes, &source.attrs);
	/* Whoever mends the check can as well describe the changed files, and truthfully. */
	damage_state(input, (changes & CHECK_MENDED) && !(changes & HARMFUL));
	found = state;
	available = partial.file.attrs.size;
	offset = start_run(&source).offset;
	if (same_text(&found, &recorded)) {
		REQUIRE(offset == (changes & HARMFUL ? 0 : progress));
	} else if (offset > 0) {
		/* Only if the damage made it the very state of another moment. */
		REQUIRE(offset <= available && (changes & CHECK_MENDED));
		record_progress(offset);
		REQUIRE(same_but_for_the_run(&found, &state));
	}
	return 0;
}
