/* What the targets share. Each is linked either with libFuzzer or with replay.c. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <nfsclient.h>
#include <stdbool.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))
_Noreturn void fuzz_fail(const char *file, int line, const char *condition);
/* That `error` describes the failure `result` as the public header promises. */
void require_error(int64_t result, const nfsc_error *error);

/* Bytes that are taken from the front. Past their end, numbers are 0 and `ran_out` is set. */
struct input {
	const uint8_t *bytes;
	size_t size;
	bool ran_out;
};

/* Gives fewer if there are no more. */
struct input take_bytes(struct input *input, size_t size);
/* A big-endian number of `size` bytes. */
uint64_t take_number(struct input *input, size_t size);
uint32_t take_word(struct input *input);
/* XDR's variable-length opaque data. More than `most` bytes count as running out. */
struct input take_opaque(struct input *input, size_t most);
/* Up to the next NUL, for free(). */
char *take_text(struct input *input);

#endif
