#include "values.h"

#include "report.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

uint64_t parse_count(const char *flag, const char *text, uint64_t least, uint64_t most)
{
	char *end;

	errno = 0;
	uint64_t count = strtoumax(text, &end, 10);

	if (!isdigit((unsigned char)*text) || *end)
		report_usage("%s: '%s' is not a whole number of %" PRIu64 " or more", flag, text,
		             least);
	if (errno || count < least || count > most)
		report_usage("%s: %s is not between %" PRIu64 " and %" PRIu64, flag, text, least,
		             most);
	return count;
}

uint64_t parse_size(const char *flag, const char *text)
{
	nfsc_error error;
	uint64_t size;

	if (nfsc_parse_size(text, &size, &error) < 0)
		report_usage("%s: %s", flag, error.message);
	return size;
}

int parse_choice(const char *flag, const char *text, const char *const *choices)
{
	char list[256] = "";

	for (int i = 0; choices[i]; i++) {
		size_t used = strlen(list);

		if (strcasecmp(text, choices[i]) == 0)
			return i;
		snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", choices[i]);
	}
	report_usage("%s: '%s' is not one of %s", flag, text, list);
}
