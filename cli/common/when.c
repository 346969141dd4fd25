#include "when.h"

#include "report.h"
#include "times.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* All ages count from one moment, so that two equal ones give one time. */
static nfsc_time start_time(void)
{
	static nfsc_time start;

	if (start.seconds == 0)
		start = time_now();
	return start;
}

static const char digits[] = "0123456789";

static const char *skip_spaces(const char *text)
{
	return text + strspn(text, " \t\r\n");
}

/* Steps over `word`, in any letter case, if that is the next whole word. */
static bool take_word(const char **text, const char *word)
{
	const char *start = skip_spaces(*text);
	size_t length = strlen(word);

	if (strncasecmp(start, word, length) != 0 || isalpha((unsigned char)start[length]))
		return false;
	*text = start + length;
	return true;
}

/* Steps over a decimal fraction, if there is one, and returns it in nanoseconds. */
static int64_t take_fraction(const char **text)
{
	int64_t nanoseconds = 0;
	int64_t weight = NANOSECONDS;

	if (**text != '.' || !isdigit((unsigned char)(*text)[1]))
		return 0;
	while (isdigit((unsigned char)*++*text)) {
		weight /= 10;
		nanoseconds += (**text - '0') * weight;
	}
	return nanoseconds;
}

/* Steps over a number, short enough that no unit makes it overflow. */
static bool take_number(const char **text, nfsc_time *number)
{
	size_t length = strspn(*text, digits);

	if (length == 0 || length > 11)
		return false;
	number->seconds = strtoll(*text, NULL, 10);
	*text += length;
	number->nanoseconds = take_fraction(text);
	return true;
}

/* Steps over a unit of time and returns its seconds, or 0. */
static int64_t take_unit(const char **text)
{
	static const struct {
		int seconds;
		const char *names[6];
	} units[] = {
		{1, {"s", "sec", "secs", "second", "seconds"}},
		{MINUTE, {"m", "min", "mins", "minute", "minutes"}},
		{HOUR, {"h", "hr", "hrs", "hour", "hours"}},
		{DAY, {"d", "day", "days"}},
		{7 * DAY, {"w", "week", "weeks"}},
		{365 * DAY, {"y", "year", "years"}},
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		for (const char *const *name = units[i].names; *name; name++)
			if (take_word(text, *name))
				return units[i].seconds;
	return 0;
}

static bool read_age(const char *flag, const char *text, bool needs_ago, nfsc_time *when)
{
	const char *rest = text;
	nfsc_time count;

	if (!take_number(&rest, &count))
		return false;
	const char *unit_text = skip_spaces(rest);
	int64_t unit = take_unit(&rest);

	if (unit == 0)
		return false;
	if (*unit_text == 'M' && rest == unit_text + 1)
		report_usage("%s: '%s' could be minutes or months: write 'min', or count days",
		             flag, text);
	if (!take_word(&rest, "ago") && needs_ago)
		report_usage("%s: '%s' could be past or future: add 'ago', or give a date", flag,
		             text);
	*when = start_time();
	when->seconds -= count.seconds * unit + count.nanoseconds * unit / NANOSECONDS;
	return !*skip_spaces(rest);
}

/* Steps over "Z", "UTC", "+01:00" or the like, and gives its seconds east of UTC. */
static bool take_zone(const char **text, long *east)
{
	struct tm zone = {0};
	bool named = take_word(text, "Z") || take_word(text, "UTC") || take_word(text, "GMT");
	const char *rest = named ? NULL : strptime(*text, " %z", &zone);

	*east = zone.tm_gmtoff;
	if (rest)
		*text = rest;
	return named || rest;
}

/* Steps over "T12:30" or " 12:30:15.5", if that comes next, and returns its nanoseconds. */
static int64_t take_clock(const char **text, struct tm *fields)
{
	struct tm clock = *fields;
	const char *rest = strptime(*text + (**text == 'T' || **text == 't'), " %H:%M", &clock);

	if (!rest)
		return 0;
	*fields = clock;
	*text = rest;
	rest = strptime(rest, ":%S", fields);
	if (!rest)
		return 0;
	*text = rest;
	return take_fraction(text);
}

/* Only with the year first: 01/02/2026 means different days to different people. */
static bool read_calendar(const char *text, nfsc_time *when)
{
	struct tm fields = {.tm_isdst = -1};
	long east;

	if (strspn(text, digits) != 4)
		return false;
	const char *rest = strptime(text, text[4] == '/' ? "%Y/%m/%d" : "%Y-%m-%d", &fields);

	if (!rest)
		return false;
	when->nanoseconds = take_clock(&rest, &fields);
	int day = fields.tm_mday;

	when->seconds = take_zone(&rest, &east) ? timegm(&fields) - east : mktime(&fields);
	/* Both functions turn 30 February into a day in March. */
	return fields.tm_mday == day && !*skip_spaces(rest);
}

static bool read_moment(const char *text, nfsc_time *when)
{
	*when = start_time();
	if (*text == '@') {
		text++;
		if (!take_number(&text, when))
			return false;
	} else if (take_word(&text, "yesterday")) {
		when->seconds -= DAY;
	} else if (!take_word(&text, "now")) {
		return false;
	}
	return !*skip_spaces(text);
}

static nfsc_time parse(const char *flag, const char *text, bool needs_ago)
{
	nfsc_time when;

	text = skip_spaces(text);
	if (read_calendar(text, &when) || read_age(flag, text, needs_ago, &when) ||
	    read_moment(text, &when))
		return when;
	report_usage("%s: '%s' is neither a date such as 2026-01-31 or '2026-01-31 14:30' nor an "
	             "age such as %s",
	             flag, text, needs_ago ? "'7 days ago'" : "90m, 12h or 7d");
}

nfsc_time parse_when(const char *flag, const char *text)
{
	return parse(flag, text, false);
}

nfsc_time parse_date(const char *flag, const char *text)
{
	return parse(flag, text, true);
}

nfsc_time parse_stamp(const char *flag, const char *text)
{
	size_t length = strspn(text, digits);
	const char *format = length == 8 ? "%m%d%H%M" : length == 10 ? "%y%m%d%H%M" : "%Y%m%d%H%M";
	struct tm fields = {0};

	localtime_r(&(time_t){start_time().seconds}, &fields);
	fields = (struct tm){.tm_year = fields.tm_year, .tm_isdst = -1};

	const char *rest = length >= 8 && length % 2 == 0 ? strptime(text, format, &fields) : NULL;

	if (rest && *rest)
		rest = strptime(rest, ".%S", &fields);
	int day = fields.tm_mday;
	nfsc_time when = {.seconds = mktime(&fields)};

	if (!rest || *rest || fields.tm_mday != day)
		report_usage("%s: '%s' is not a date of the form [[CC]YY]MMDDhhmm[.ss]", flag,
		             text);
	return when;
}
