/* A --files-from list. The first byte says whether NULs end the items; the rest is the file. */
#include "fuzz.h"

#include "../../cli/common/list.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static jmp_buf refusal;
static bool expects_refusal;

/* The linker sends the calls of report_usage here, since that would end the program. */
_Noreturn void __wrap_report_usage(const char *format, ...);

void __wrap_report_usage(const char *format, ...)
{
	REQUIRE(expects_refusal && format[0]);
	longjmp(refusal, 1);
}

static struct list read_from_stdin(const uint8_t *bytes, size_t size, bool nul)
{
	static FILE *file;

	if (!file)
		REQUIRE((file = tmpfile()) && dup2(fileno(file), STDIN_FILENO) == STDIN_FILENO);
	fflush(stdin);
	REQUIRE(pwrite(STDIN_FILENO, bytes, size, 0) == (ssize_t)size);
	REQUIRE(ftruncate(STDIN_FILENO, (off_t)size) == 0 && fseek(stdin, 0, SEEK_SET) == 0);
	return list_read("-", nul);
}

static struct input take_item(struct input *file, bool nul)
{
	const uint8_t *end = memchr(file->bytes, nul ? '\0' : '\n', file->size);
	struct input item = take_bytes(file, end ? (size_t)(end - file->bytes) : file->size);

	take_bytes(file, 1);
	return item;
}

/* What is left of a line without what editors add: nothing, if it is blank. */
static struct input trim(struct input line, bool is_first)
{
	size_t blanks = 0;

	if (is_first && line.size >= 3 && memcmp(line.bytes, "\xef\xbb\xbf", 3) == 0)
		take_bytes(&line, 3);
	while (line.size > 0 && line.bytes[line.size - 1] == '\r')
		line.size--;
	while (blanks < line.size && (line.bytes[blanks] == ' ' || line.bytes[blanks] == '\t'))
		blanks++;
	line.size = blanks < line.size ? line.size : 0;
	return line;
}

static bool has_only_cr_endings(struct input file)
{
	return !memchr(file.bytes, '\n', file.size) &&
	       memchr(file.bytes, '\r', trim(file, false).size);
}

/* How much of the file comes before the first item that must be refused. */
static size_t sound_size(struct input file, bool nul)
{
	const uint8_t *start = file.bytes;

	if (!nul && has_only_cr_endings(file))
		return 0;
	while (file.size > 0) {
		struct input item = take_item(&file, nul);

		if (item.size > LIST_ITEM_MAX || memchr(item.bytes, '\0', item.size))
			return (size_t)(item.bytes - start);
	}
	return (size_t)(file.bytes - start);
}

static void require_items(struct input file, bool nul)
{
	struct list list = read_from_stdin(file.bytes, file.size, nul);
	size_t count = 0;

	for (bool is_first = true; file.size > 0; is_first = false) {
		struct input item = take_item(&file, nul);

		item = nul ? item : trim(item, is_first);
		if (item.size == 0)
			continue;
		REQUIRE(count < list.count && strlen(list.items[count]) == item.size);
		REQUIRE(memcmp(list.items[count++], item.bytes, item.size) == 0);
	}
	REQUIRE(count == list.count);
	list_free(&list);
}

/* The file starts with the bad item, so that the jump leaves nothing allocated. */
static void require_refusal(const uint8_t *bytes, size_t size, bool nul)
{
	expects_refusal = true;
	if (setjmp(refusal) == 0) {
		read_from_stdin(bytes, size, nul);
		fuzz_fail(__FILE__, __LINE__, "a bad item is refused");
	}
	expects_refusal = false;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input file = {data, size, false};
	bool nul = take_number(&file, 1) % 2;

	require_items(take_bytes(&file, sound_size(file, nul)), nul);
	if (file.size > 0)
		require_refusal(file.bytes, file.size, nul);
	return 0;
}
