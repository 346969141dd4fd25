#include "name.h"

#include "../common/memory.h"
#include "../common/output.h"
#include "../common/remote.h"
#include "../common/terminal.h"
#include "base/macros.h"
#include "colours.h"
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int fileid_width;

static const char *mark_of(const struct item *item)
{
	switch (settings->classify ? item->attrs.type : 0) {
	case NFSC_TYPE_DIRECTORY:
		return strcmp(item->path, "/") == 0 ? "" : "/";
	case NFSC_TYPE_SYMLINK:
		return settings->format == FORMAT_LONG ? "" : "@";
	case NFSC_TYPE_FIFO:
		return "|";
	case NFSC_TYPE_SOCKET:
		return "=";
	case NFSC_TYPE_FILE:
		return item->attrs.mode & 0111 ? "*" : "";
	default:
		return "";
	}
}

void name_measure(const struct item *item, bool first)
{
	int width = settings->fileids ? snprintf(NULL, 0, "%" PRIu64, item->attrs.fileid) : 0;

	fileid_width = first ? width : GREATER(width, fileid_width);
}

void name_print_fileid(const struct item *item)
{
	if (settings->fileids)
		printf("%*" PRIu64 " ", fileid_width, item->attrs.fileid);
}

size_t name_width(const struct item *item)
{
	return (settings->fileids ? (size_t)fileid_width + 1 : 0) +
	       terminal_text_width(item->path) + strlen(mark_of(item));
}

void name_print(const struct item *item)
{
	bool coloured = settings->colour && colours_begin(item);
	char *url = settings->urls ? must(remote_url(item->origin, item->below)) : NULL;

	output_text(url ? url : item->path);
	if (coloured)
		fputs("\033[0m", stdout);
	if (settings->classify && !url)
		fputs(mark_of(item), stdout);
	free(url);
}
