#include "unit.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { TIMEOUT_SECONDS = 60 };

void unit_add(Suite *suite, const char *file, const TTest *const *tests)
{
	TCase *tcase = tcase_create(strrchr(file, '/') + 1);

	tcase_set_timeout(tcase, TIMEOUT_SECONDS);
	for (; *tests; tests++)
		tcase_add_test(tcase, *tests);
	suite_add_tcase(suite, tcase);
}

size_t random_below(uint64_t *seed, size_t limit)
{
	*seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return (size_t)(*seed >> 33) % limit;
}

void assert_usage_error(const nfsc_error *error, const char *words)
{
	ck_assert_int_eq(error->code, EINVAL);
	ck_assert_int_eq(error->kind, NFSC_KIND_USAGE);
	ck_assert_msg(strstr(error->message, words), "'%s' lacks '%s'", error->message, words);
}

size_t put_words(void *out, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		memcpy((char *)out + i * sizeof *words, &(uint32_t){htonl(words[i])},
		       sizeof *words);
	return count * sizeof *words;
}

/* CK_RUN_CASE=flow.c runs one file's tests. */
int main(void)
{
	Suite *suite = suite_create("unit");
	SRunner *runner = srunner_create(suite);
	int failed;

	add_cache_tests(suite);
	add_containers_tests(suite);
	add_convert_tests(suite);
	add_error_tests(suite);
	add_escape_tests(suite);
	add_flow_tests(suite);
	add_location_tests(suite);
	add_message_tests(suite);
	add_number_tests(suite);
	add_options_tests(suite);
	add_path_tests(suite);
	add_pieces_tests(suite);
	add_pool_tests(suite);
	add_record_tests(suite);
	add_retry_tests(suite);
	add_rules_tests(suite);
	add_xdr_tests(suite);
	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
