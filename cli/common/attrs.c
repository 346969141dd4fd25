#include "attrs.h"

#include "memory.h"

#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static uint32_t known_type(const nfsc_attrs *attrs)
{
	return attrs->type <= NFSC_TYPE_FIFO ? attrs->type : 0;
}

const char *type_name(const nfsc_attrs *attrs)
{
	static const char *const names[] = {"unknown", "file",    "directory", "block",
	                                    "char",    "symlink", "socket",    "fifo"};

	return names[known_type(attrs)];
}

const char *mode_text(char text[MODE_TEXT_SIZE], const nfsc_attrs *attrs)
{
	uint32_t mode = attrs->mode;

	text[0] = "?-dbclsp"[known_type(attrs)];
	for (unsigned i = 0; i < 9; i++)
		text[1 + i] = "-rwx"[mode & (0400U >> i) ? 1 + i % 3 : 0];
	if (mode & S_ISUID)
		text[3] = "Ss"[!!(mode & S_IXUSR)];
	if (mode & S_ISGID)
		text[6] = "Ss"[!!(mode & S_IXGRP)];
	if (mode & S_ISVTX)
		text[9] = "Tt"[!!(mode & S_IXOTH)];
	text[10] = '\0';
	return text;
}

/* A look-up may go to a directory service, so names are kept, each in a place given by its ID. */
enum { CACHED_NAMES = 251 };

struct cached_name {
	uint32_t id;
	char *name;
};

static void remember(struct cached_name *cached, uint32_t id, const char *name)
{
	char number[16];

	snprintf(number, sizeof number, "%" PRIu32, id);
	free(cached->name);
	*cached = (struct cached_name){.id = id,
	                               .name = must(strndup(name ? name : number, OWNER_NAME_MAX))};
}

const char *user_name(uint32_t uid)
{
	static struct cached_name cache[CACHED_NAMES];
	struct cached_name *cached = &cache[uid % CACHED_NAMES];

	if (!cached->name || cached->id != uid) {
		const struct passwd *user = getpwuid(uid);

		remember(cached, uid, user ? user->pw_name : NULL);
	}
	return cached->name;
}

const char *group_name(uint32_t gid)
{
	static struct cached_name cache[CACHED_NAMES];
	struct cached_name *cached = &cache[gid % CACHED_NAMES];

	if (!cached->name || cached->id != gid) {
		const struct group *group = getgrgid(gid);

		remember(cached, gid, group ? group->gr_name : NULL);
	}
	return cached->name;
}
