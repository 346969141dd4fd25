/* A tree has many lines, so the parts that every line has are put together without printf. */
#include "long.h"

#include "../common/attrs.h"
#include "../common/output.h"
#include "../common/rules.h"
#include "../common/sizes.h"
#include "../common/times.h"
#include "name.h"
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { LINKS, OWNER, GROUP, SIZE, FIELDS };
enum { HALF_YEAR = 31556952 / 2, DATE_TEXT_SIZE = 32 };
/* All that comes before the name. No field is longer than an owner's name can be. */
enum { LEAD_SIZE = MODE_TEXT_SIZE + 1 + FIELDS * (OWNER_NAME_MAX + 1) + TIME_TEXT_SIZE };

struct fields {
	const char *texts[FIELDS];
	size_t lengths[FIELDS];
	char numbers[FIELDS][HUMAN_SIZE_MAX];
};

static size_t widths[FIELDS] = {[LINKS] = 2, [OWNER] = 8, [GROUP] = 8, [SIZE] = 10};

static const char *decimal(char text[HUMAN_SIZE_MAX], uint64_t number)
{
	char *start = text + HUMAN_SIZE_MAX - 1;

	*start = '\0';
	do
		*--start = (char)('0' + number % 10);
	while (number /= 10);
	return start;
}

static const char *size_text(char text[HUMAN_SIZE_MAX], const nfsc_attrs *attrs)
{
	if (attrs->type != NFSC_TYPE_BLOCK && attrs->type != NFSC_TYPE_CHAR)
		return (settings->human_sizes ? human_size : decimal)(text, attrs->size);
	snprintf(text, HUMAN_SIZE_MAX, "%" PRIu32 ", %" PRIu32, attrs->major, attrs->minor);
	return text;
}

/* Fills in the fields, and widens the columns for them. */
static void describe(struct fields *fields, const nfsc_attrs *attrs)
{
	const char **texts = fields->texts;
	bool numeric = settings->numeric_ids;

	texts[LINKS] = decimal(fields->numbers[LINKS], attrs->nlink);
	texts[OWNER] =
		numeric ? decimal(fields->numbers[OWNER], attrs->uid) : user_name(attrs->uid);
	texts[GROUP] =
		numeric ? decimal(fields->numbers[GROUP], attrs->gid) : group_name(attrs->gid);
	texts[SIZE] = size_text(fields->numbers[SIZE], attrs);
	for (size_t i = 0; i < FIELDS; i++) {
		fields->lengths[i] = strlen(texts[i]);
		if (fields->lengths[i] > widths[i])
			widths[i] = fields->lengths[i];
	}
}

void long_measure(const struct item *item, bool first)
{
	struct fields fields;

	if (first)
		memset(widths, 0, sizeof widths);
	describe(&fields, &item->attrs);
}

/* Neighbours were often written in the same minute, so the last answer is kept. */
static const char *date_text(int64_t seconds)
{
	static char text[DATE_TEXT_SIZE];
	static int64_t minute, now;
	static bool was_recent;

	if (now == 0 || seconds > now)
		now = time_now().seconds;
	bool recent = seconds <= now && seconds > now - HALF_YEAR;

	if (!*text || seconds / 60 != minute || recent != was_recent) {
		struct tm fields = {0};

		localtime_r(&(time_t){seconds}, &fields);
		strftime(text, sizeof text, recent ? "%b %e %H:%M" : "%b %e  %Y", &fields);
		minute = seconds / 60;
		was_recent = recent;
	}
	return text;
}

/* Returns the end. */
static char *format_lead(char lead[LEAD_SIZE], const struct item *item)
{
	const nfsc_attrs *attrs = &item->attrs;
	char *end = lead + MODE_TEXT_SIZE - 1;
	struct fields fields;

	describe(&fields, attrs);
	mode_text(lead, attrs);
	if (settings->acls)
		*end++ = item->acl ? '+' : ' ';
	*end++ = ' ';
	for (size_t i = 0; i < FIELDS; i++) {
		bool to_the_left = (i == OWNER || i == GROUP) && !settings->numeric_ids;

		memset(end, ' ', widths[i] + 1);
		memcpy(end + (to_the_left ? 0 : widths[i] - fields.lengths[i]), fields.texts[i],
		       fields.lengths[i]);
		end += widths[i] + 1;
	}
	if (settings->full_time)
		end += strlen(time_local_text(end, rules_time(attrs)));
	else
		end = stpcpy(end, date_text(rules_time(attrs).seconds));
	*end++ = ' ';
	return end;
}

void long_print(const struct item *item)
{
	char lead[LEAD_SIZE];
	const char *end = format_lead(lead, item);

	fwrite(lead, 1, (size_t)(end - lead), stdout);
	name_print(item);
	if (item->target) {
		fputs(" -> ", stdout);
		output_text(item->target);
	}
}

void long_print_total(uint64_t used)
{
	char text[HUMAN_SIZE_MAX];

	printf("total %s\n",
	       settings->human_sizes ? human_size(text, used) : decimal(text, kibibytes(used)));
}
