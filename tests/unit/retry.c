#include "unit.h"

#include "base/clock.h"
#include "rpc/engine.h"

#include <limits.h>

START_TEST(a_call_may_go_unanswered_for_a_third_of_the_timeout)
{
	ck_assert_int_eq(retry_first_timeout(9 * SECOND), 3 * SECOND);
	ck_assert_int_eq(retry_first_timeout(600 * SECOND), 20 * SECOND);
	ck_assert_int_eq(retry_first_timeout(0), 20 * SECOND);
}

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

void add_retry_tests(Suite *suite)
{
	UNIT_ADD(suite, a_call_may_go_unanswered_for_a_third_of_the_timeout,
	         the_back_off_starts_short_is_jittered_and_stays_under_a_second);
}
