/* Tests of the library's logic that does no I/O. Each file adds its own to the one suite. */
#ifndef TESTS_UNIT_H
#define TESTS_UNIT_H

#include "base/macros.h"

#include <check.h>
#include <nfsclient.h>
#include <stdbool.h>

#define UNIT_ADD(suite, ...) unit_add(suite, __FILE__, (const TTest *[]){__VA_ARGS__, NULL})
void unit_add(Suite *suite, const char *file, const TTest *const *tests);

/* As ck_assert_msg, which is too slow for long loops: it writes to a file each time it passes. */
#define EXPECT(condition, ...)                                                                     \
	do {                                                                                       \
		if (!(condition))                                                                  \
			ck_abort_msg(__VA_ARGS__);                                                 \
	} while (0)

/* The next of a series of numbers that depends only on the first `*seed`. */
size_t random_below(uint64_t *seed, size_t limit);
void assert_usage_error(const nfsc_error *error, const char *words);
/* Writes `count` big-endian words, and returns their size. */
size_t put_words(void *out, const uint32_t *words, size_t count);
#define PUT_WORDS(out, ...)                                                                        \
	put_words(out, (uint32_t[]){__VA_ARGS__},                                                  \
	          sizeof((uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t))

void add_cache_tests(Suite *suite);
void add_containers_tests(Suite *suite);
void add_convert_tests(Suite *suite);
void add_error_tests(Suite *suite);
void add_escape_tests(Suite *suite);
void add_flow_tests(Suite *suite);
void add_location_tests(Suite *suite);
void add_message_tests(Suite *suite);
void add_number_tests(Suite *suite);
void add_options_tests(Suite *suite);
void add_path_tests(Suite *suite);
void add_pieces_tests(Suite *suite);
void add_pool_tests(Suite *suite);
void add_record_tests(Suite *suite);
void add_retry_tests(Suite *suite);
void add_rules_tests(Suite *suite);
void add_xdr_tests(Suite *suite);

#endif
