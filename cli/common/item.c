#include "item.h"

#include "json.h"
#include "memory.h"
#include "path.h"
#include "remote.h"

#include <grp.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

int found_fetch(struct found *found, const struct remote *remote, uint32_t flags, nfsc_error *error)
{
	const nfsc_entry *match = remote->match;

	if (match && match->node &&
	    ((flags & NFSC_NOFOLLOW) || match->attrs->type != NFSC_TYPE_SYMLINK)) {
		found->node = nfsc_node_ref(match->node);
		found->attrs = *match->attrs;
		return 0;
	}
	found->node = nfsc_lookup(remote->client, NULL, remote->path, flags, &found->attrs, error);
	return found->node ? 0 : -error->code;
}

int found_read_target(struct found *found, const struct remote *remote, nfsc_error *error)
{
	if (found->attrs.type != NFSC_TYPE_SYMLINK)
		return 0;
	found->target = nfsc_readlink(remote->client, found->node, "", 0, error);
	return found->target ? 0 : -error->code;
}

void found_release(void *found)
{
	struct found *released = found;

	nfsc_node_unref(released->node);
	free(released->target);
	*released = (struct found){0};
}

bool same_handles(const nfsc_node *a, const nfsc_node *b)
{
	const nfsc_handle *first = nfsc_node_handle(a);
	const nfsc_handle *second = nfsc_node_handle(b);

	return first->size == second->size && memcmp(first->bytes, second->bytes, first->size) == 0;
}

static uint32_t known_type(const nfsc_attrs *attrs)
{
	return attrs->type <= NFSC_TYPE_FIFO ? attrs->type : 0;
}

bool item_print_json(const struct item *item)
{
	static const char *const types[] = {"unknown", "file",    "directory", "block",
	                                    "char",    "symlink", "socket",    "fifo"};
	const nfsc_attrs *attrs = &item->attrs;
	char *url = must(remote_url(item->origin, item->below));
	char mode[16];

	snprintf(mode, sizeof mode, "%04" PRIo32, attrs->mode);
	json_begin();
	json_string("path", item->path);
	json_string("name", path_name(item->path));
	json_string("url", url);
	json_string("type", types[known_type(attrs)]);
	json_number("size", attrs->size);
	json_number("used", attrs->used);
	json_string("mode", mode);
	json_number("nlink", attrs->nlink);
	json_number("uid", attrs->uid);
	json_number("gid", attrs->gid);
	json_identifier("fsid", attrs->fsid);
	json_identifier("fileid", attrs->fileid);
	json_time("atime", attrs->atime);
	json_time("mtime", attrs->mtime);
	json_time("ctime", attrs->ctime);
	if (item->target)
		json_string("target", item->target);
	free(url);
	return json_end();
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
	*cached = (struct cached_name){id, must(strndup(name ? name : number, OWNER_NAME_MAX))};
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
