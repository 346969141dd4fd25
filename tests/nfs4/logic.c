#include "logic.h"

#include "base/macros.h"

#include <arpa/inet.h>
#include <stdlib.h>

struct slice words_of(const uint32_t *words, size_t count)
{
	static uint32_t room[64];

	ck_assert_uint_le(count, COUNT_OF(room));
	for (size_t i = 0; i < count; i++)
		room[i] = htonl(words[i]);
	return (struct slice){.bytes = (uint8_t *)room, .size = count * sizeof *room};
}

int main(void)
{
	TCase *cases[] = {rules_tests(), sequence_tests(), wire_tests()};
	Suite *suite = suite_create("nfs4");
	SRunner *runner = srunner_create(suite);
	int failed;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		tcase_set_timeout(cases[i], 60);
		suite_add_tcase(suite, cases[i]);
	}
	srunner_run_all(runner, CK_ENV);
	failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
