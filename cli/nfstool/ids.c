#include "ids.h"

#include "../common/report.h"
#include "../common/values.h"

#include <grp.h>
#include <pwd.h>
#include <string.h>

/* The largest number means "no change" to a server. */
static uint32_t parse_number(const char *kind, const char *text)
{
	if (text[strspn(text, "+0123456789")])
		report_usage("'%s' is no %s on this machine: give the server's number for it", text,
		             kind);
	return (uint32_t)parse_count(kind, text + (*text == '+'), 0, UINT32_MAX - 1);
}

uint32_t ids_parse_user(const char *text)
{
	const struct passwd *user = getpwnam(text);

	return user ? user->pw_uid : parse_number("user", text);
}

uint32_t ids_parse_group(const char *text)
{
	const struct group *group = getgrnam(text);

	return group ? group->gr_gid : parse_number("group", text);
}
