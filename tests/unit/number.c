#include "unit.h"

#include "base/clock.h"
#include "base/number.h"

#include <errno.h>

START_TEST(sizes_are_read_as_people_type_them)
{
	static const struct {
		const char *text;
		uint64_t size;
	} cases[] = {
		{"0", 0},
		{"010", 10},
		{"512B", 512},
		{"64k", 64 * KIB},
		{"64KB", 64 * KIB},
		{"10MiB", 10 * MIB},
		{".5K", 512},
		{"1.5G", 1536 * MIB},
		{" 2 m\r\n", 2 * MIB},
		{"3T", 3ULL << 40},
		{"8191P", 8191ULL << 50},
		{"9223372036854775807", INT64_MAX},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint64_t size;

		ck_assert_msg(nfsc_parse_size(cases[i].text, &size, NULL) == 0, "%s",
		              cases[i].text);
		ck_assert_uint_eq(size, cases[i].size);
	}
}

START_TEST(a_bad_size_is_named_and_changes_nothing)
{
	static const char *const texts[] = {"",
	                                    "K",
	                                    "-1",
	                                    "1.5",
	                                    "1.K",
	                                    "1,5G",
	                                    "1KK",
	                                    "1 0",
	                                    "0x10",
	                                    "1e3",
	                                    "1iB",
	                                    "8192P",
	                                    "9223372036854775808",
	                                    "18446744073709551617"};

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		uint64_t size = 7;
		nfsc_error error;

		ck_assert_msg(nfsc_parse_size(texts[i], &size, &error) == -EINVAL, "%s", texts[i]);
		assert_usage_error(&error, texts[i]);
		ck_assert_uint_eq(size, 7);
	}
}

START_TEST(durations_take_fractions_and_units)
{
	static const struct {
		const char *text;
		int64_t milliseconds;
	} cases[] = {{"0", 0},       {"2", 2000},     {"0.5", 500},
	             {"30s", 30000}, {"1.5M", 90000}, {"1 h", 3600000}};
	static const char *const bad[] = {"",    "s",   "-1",         "5ms",
	                                  "1,5", "inf", "9223372037", "2562048h"};
	int64_t duration;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		ck_assert(number_parse_duration(cases[i].text, &duration));
		ck_assert_int_eq(duration, cases[i].milliseconds * MILLISECOND);
	}
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		ck_assert_msg(!number_parse_duration(bad[i], &duration), "%s", bad[i]);
}

static bool reads(const char *text, uint64_t most)
{
	uint64_t number;

	return number_read(&text, most, &number);
}

START_TEST(a_number_ends_at_its_last_digit_and_within_its_bound)
{
	const char *text = "255:1";
	uint64_t number;

	ck_assert(number_read(&text, 255, &number));
	ck_assert_uint_eq(number, 255);
	ck_assert_str_eq(text, ":1");
	ck_assert(!reads("256", 255) && !reads("7", 5) && !reads(":", 255));
	ck_assert(reads("18446744073709551615", UINT64_MAX));
	ck_assert(!reads("18446744073709551616", UINT64_MAX));
}

START_TEST(a_wait_for_poll_is_never_too_short)
{
	ck_assert_int_eq(clock_poll_timeout(1), 1);
	ck_assert_int_eq(clock_poll_timeout(2 * MILLISECOND + 1), 3);
	ck_assert_int_eq(clock_poll_timeout(-SECOND), 0);
	ck_assert_int_gt(clock_poll_timeout(INT64_MAX), 0);
}

void add_number_tests(Suite *suite)
{
	UNIT_ADD(suite, sizes_are_read_as_people_type_them, a_bad_size_is_named_and_changes_nothing,
	         durations_take_fractions_and_units,
	         a_number_ends_at_its_last_digit_and_within_its_bound,
	         a_wait_for_poll_is_never_too_short);
}
