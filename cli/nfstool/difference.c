#include "difference.h"

#include "../common/attrs.h"
#include "../common/json.h"
#include "../common/output.h"
#include "../common/report.h"
#include "../common/times.h"

#include <inttypes.h>
#include <stdio.h>

enum { VALUE_MAX = 64 };

static bool json;

void difference_use_json(void)
{
	json = true;
}

static void print_json(const char *path, const char *what, const char *a, const char *b)
{
	json_begin();
	json_string("path", path);
	json_string("difference", what);
	if (a) {
		json_string("a", a);
		json_string("b", b);
	}
	json_end();
}

void difference_print(const char *path, const char *what, const char *a, const char *b)
{
	report_status(NFSC_KIND_MISMATCH);
	if (json) {
		print_json(*path ? path : ".", what, a, b);
		return;
	}
	output_lock();
	output_text(*path ? path : ".");
	printf(": %s differs", what);
	if (a) {
		fputs(": ", stdout);
		output_text(a);
		fputs(" in A, ", stdout);
		output_text(b);
		fputs(" in B", stdout);
	}
	putchar('\n');
	output_unlock();
}

void difference_print_only(const char *path, int side)
{
	report_status(NFSC_KIND_MISMATCH);
	if (json) {
		print_json(path, side == 0 ? "only-a" : "only-b", NULL, NULL);
		return;
	}
	output_lock();
	output_text(path);
	puts(side == 0 ? ": only in A" : ": only in B");
	output_unlock();
}

static void compare_numbers(const char *path, const char *what, uint64_t a, uint64_t b, bool octal)
{
	char texts[2][VALUE_MAX];

	if (a == b)
		return;
	for (int side = 0; side < 2; side++)
		snprintf(texts[side], VALUE_MAX, octal ? "%04" PRIo64 : "%" PRIu64, side ? b : a);
	difference_print(path, what, texts[0], texts[1]);
}

static void compare_devices(const char *path, const nfsc_attrs *a, const nfsc_attrs *b)
{
	char texts[2][VALUE_MAX];

	if (a->major == b->major && a->minor == b->minor)
		return;
	for (int side = 0; side < 2; side++)
		snprintf(texts[side], VALUE_MAX, "%" PRIu32 ":%" PRIu32, (side ? b : a)->major,
		         (side ? b : a)->minor);
	difference_print(path, "device", texts[0], texts[1]);
}

static void compare_times(const char *path, const nfsc_attrs *a, const nfsc_attrs *b,
                          const struct precision precisions[2])
{
	char texts[2][TIME_TEXT_SIZE];

	if (!precision_times_match(a->mtime, precision_of(&precisions[0], a), b->mtime,
	                           precision_of(&precisions[1], b)))
		difference_print(path, "mtime", time_text(texts[0], a->mtime),
		                 time_text(texts[1], b->mtime));
}

void difference_print_attrs(const char *path, const nfsc_attrs *a, const nfsc_attrs *b,
                            const struct precision precisions[2])
{
	if (a->type != b->type) {
		difference_print(path, "type", type_name(a), type_name(b));
		return;
	}
	if (a->type == NFSC_TYPE_FILE)
		compare_numbers(path, "size", a->size, b->size, false);
	if (a->type == NFSC_TYPE_BLOCK || a->type == NFSC_TYPE_CHAR)
		compare_devices(path, a, b);
	compare_numbers(path, "uid", a->uid, b->uid, false);
	compare_numbers(path, "gid", a->gid, b->gid, false);
	if (a->type == NFSC_TYPE_SYMLINK)
		return;
	compare_numbers(path, "mode", a->mode, b->mode, true);
	compare_times(path, a, b, precisions);
}
