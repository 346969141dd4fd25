#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void fuzz_fail(const char *file, int line, const char *condition)
{
	fprintf(stderr, "%s:%d: it does not hold that %s\n", file, line, condition);
	abort();
}

static void require_safe(const char *text, size_t size)
{
	REQUIRE(memchr(text, '\0', size));
	REQUIRE(nfsc_escape(NULL, 0, text) == strlen(text));
}

void require_error(int64_t result, const nfsc_error *error)
{
	REQUIRE(result < 0 && result == -error->code);
	REQUIRE(error->kind >= NFSC_KIND_FAILED && error->kind <= NFSC_KIND_NO_SPACE);
	REQUIRE(error->message[0]);
	require_safe(error->message, sizeof error->message);
	require_safe(error->hint, sizeof error->hint);
}

struct input take_bytes(struct input *input, size_t size)
{
	struct input taken = {input->bytes, size < input->size ? size : input->size, false};

	input->ran_out |= taken.size < size;
	input->bytes += taken.size;
	input->size -= taken.size;
	return taken;
}

uint64_t take_number(struct input *input, size_t size)
{
	struct input taken = take_bytes(input, size);
	uint64_t number = 0;

	for (size_t i = 0; i < size && taken.size == size; i++)
		number = number << 8 | taken.bytes[i];
	return number;
}

uint32_t take_word(struct input *input)
{
	return (uint32_t)take_number(input, 4);
}

struct input take_opaque(struct input *input, size_t most)
{
	size_t size = take_word(input);
	struct input taken = take_bytes(input, size);

	input->ran_out |= size > most;
	take_bytes(input, -size % 4);
	return taken;
}

char *take_text(struct input *input)
{
	char *text = strndup((const char *)input->bytes, input->size);

	REQUIRE(text);
	take_bytes(input, strlen(text) + 1);
	return text;
}
