#include "item.h"

#include "attrs.h"
#include "json.h"
#include "memory.h"
#include "path.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct item item_of_operand(const struct remote *remote, const struct found *found)
{
	return (struct item){.origin = remote,
	                     .path = remote->tidy,
	                     .below = "",
	                     .target = found->target,
	                     .attrs = found->attrs};
}

struct item *item_copy(const struct item *item)
{
	size_t path_size = strlen(item->path) + 1;
	size_t target_size = item->target ? strlen(item->target) + 1 : 0;
	size_t acl_size = item->acl ? strlen(item->acl) + 1 : 0;
	struct item *copy = must(malloc(sizeof *copy + path_size + target_size + acl_size));
	char *texts = (char *)(copy + 1);

	*copy = *item;
	copy->path = memcpy(texts, item->path, path_size);
	copy->below = texts + path_size - 1 - strlen(item->below);
	if (item->target)
		copy->target = memcpy(texts + path_size, item->target, target_size);
	if (item->acl)
		copy->acl = memcpy(texts + path_size + target_size, item->acl, acl_size);
	return copy;
}

bool item_print_json(const struct item *item)
{
	const nfsc_attrs *attrs = &item->attrs;
	char *url = must(remote_url(item->origin, item->below));
	char mode[16];

	snprintf(mode, sizeof mode, "%04" PRIo32, attrs->mode);
	json_begin();
	json_string("path", item->path);
	json_string("name", path_name(item->path));
	json_string("url", url);
	json_string("type", type_name(attrs));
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
	if (item->acl)
		json_string("acl", item->acl);
	free(url);
	return json_end();
}
