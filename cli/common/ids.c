#include "ids.h"

#include "memory.h"
#include "report.h"
#include "values.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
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

static uint32_t login_group(const char *name)
{
	const struct passwd *user = getpwnam(name);

	if (!user)
		report_usage("'%s:' needs a group after the colon, or a user's name before it",
		             name);
	return user->pw_gid;
}

nfsc_change ids_parse_owner(const char *text)
{
	const char *colon = strchr(text, ':');
	char *user = must(strndup(text, strcspn(text, ":")));
	nfsc_change change = {0};

	if (*user) {
		change.set |= NFSC_SET_UID;
		change.uid = ids_parse_user(user);
	}
	if (colon && (colon[1] || *user)) {
		change.set |= NFSC_SET_GID;
		change.gid = colon[1] ? ids_parse_group(colon + 1) : login_group(user);
	}
	free(user);
	if (!change.set)
		report_usage("neither an owner nor a group was given");
	return change;
}
