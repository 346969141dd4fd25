/* How long the client waits between tries, checked without waiting. */
#include "base/clock.h"
#include "rpc/engine.h"

#include <check.h>
#include <limits.h>

START_TEST(a_call_may_go_unanswered_for_a_third_of_the_timeout)
{
	ck_assert_int_eq(retry_patience(9 * SECOND), 3 * SECOND);
	ck_assert_int_eq(retry_patience(600 * SECOND), 20 * SECOND);
	ck_assert_int_eq(retry_patience(0), 20 * SECOND);
}
END_TEST

START_TEST(the_back_off_starts_short_is_jittered_and_stays_under_a_second)
{
	int64_t first = retry_back_off(0);
	bool varies = false;

	for (unsigned count = 0; count < 100; count++) {
		int64_t wait = retry_back_off(0);

		ck_assert(wait >= 50 * MILLISECOND && wait <= 100 * MILLISECOND);
		varies |= wait != first;
		ck_assert_int_lt(retry_back_off(count), SECOND);
	}
	ck_assert(varies);
	ck_assert_int_gt(retry_back_off(UINT_MAX), 400 * MILLISECOND);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("waits");
	TCase *tcase = tcase_create("waits");

	tcase_add_test(tcase, a_call_may_go_unanswered_for_a_third_of_the_timeout);
	tcase_add_test(tcase, the_back_off_starts_short_is_jittered_and_stays_under_a_second);
	suite_add_tcase(suite, tcase);
	SRunner *runner = srunner_create(suite);

	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	return failed > 0;
}
