/* Tests of the NFSv4 back end's logic that needs no server. Each file makes one case. */
#ifndef TESTS_NFS4_LOGIC_H
#define TESTS_NFS4_LOGIC_H

#include "base/buffer.h"

#include <check.h>

/* Big-endian words, which last until the next use. */
struct slice words_of(const uint32_t *words, size_t count);
#define WORDS(...)                                                                                 \
	words_of((uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

TCase *rules_tests(void);
TCase *sequence_tests(void);
TCase *wire_tests(void);

#endif
