#include "item.h"

#include "attrs.h"
#include "json.h"
#include "memory.h"
#include "path.h"
#include "remote.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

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
	free(url);
	return json_end();
}
