#include "unit.h"

#include <string.h>

START_TEST(escape_keeps_printable_text)
{
	static const char *const texts[] = {
		"", "a b\\~", "\u00a0\u00e9", "\u65e5\u672c", "\U0001f600", "\xf4\x8f\xbf\xbf"};
	char out[16];

	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		ck_assert_uint_eq(nfsc_escape(out, sizeof out, texts[i]), strlen(texts[i]));
		ck_assert_str_eq(out, texts[i]);
	}
}

START_TEST(escape_spells_out_controls_and_broken_utf8)
{
	static const char *const cases[][2] = {
		{"\033[2J\n\t\177", "\\x1b[2J\\x0a\\x09\\x7f"},
		{"\xc2\x9b", "\\xc2\\x9b"},                   /* a C1 control */
		{"\xe2\x80\xa8", "\\xe2\\x80\\xa8"},          /* a line separator */
		{"\xe2\x80\xac", "\\xe2\\x80\\xac"},          /* a mark of direction */
		{"\xc0\xaf", "\\xc0\\xaf"},                   /* an overlong slash */
		{"\xe0\x83\xa9", "\\xe0\\x83\\xa9"},          /* an overlong letter */
		{"\xed\xa0\x80", "\\xed\\xa0\\x80"},          /* a surrogate */
		{"\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80"}, /* past Unicode */
		{"\xe6\x97", "\\xe6\\x97"},                   /* cut short */
		{"\x80z\xff\xe9\u00e9", "\\x80z\\xff\\xe9\u00e9"},
	};
	char out[32];

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		ck_assert_uint_eq(nfsc_escape(out, sizeof out, cases[i][0]), strlen(cases[i][1]));
		ck_assert_str_eq(out, cases[i][1]);
	}
}

START_TEST(escape_never_cuts_within_a_character)
{
	static const char whole[] = "a\u00e9\\x0ab";
	static const size_t kept[] = {0, 1, 1, 3, 3, 3, 3, 7, 8};

	for (size_t size = 1; size <= COUNT_OF(kept); size++) {
		char out[16];

		memset(out, '#', sizeof out);
		ck_assert_uint_eq(nfsc_escape(out, size, "a\u00e9\nb"), strlen(whole));
		ck_assert_uint_eq(strlen(out), kept[size - 1]);
		ck_assert(strncmp(out, whole, strlen(out)) == 0 && out[size] == '#');
	}
	ck_assert_uint_eq(nfsc_escape(NULL, 0, "\n"), 4);
}

void add_escape_tests(Suite *suite)
{
	UNIT_ADD(suite, escape_keeps_printable_text, escape_spells_out_controls_and_broken_utf8,
	         escape_never_cuts_within_a_character);
}
