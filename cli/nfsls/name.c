#include "name.h"

#include "../common/memory.h"
#include "../common/output.h"
#include "../common/remote.h"
#include "settings.h"

#include <stdio.h>
#include <stdlib.h>

/* The colours that GNU ls has without LS_COLORS, or NULL. */
static const char *colour_of(const nfsc_attrs *attrs)
{
	switch (attrs->type) {
	case NFSC_TYPE_DIRECTORY:
		return "01;34";
	case NFSC_TYPE_SYMLINK:
		return "01;36";
	case NFSC_TYPE_FIFO:
		return "33";
	case NFSC_TYPE_SOCKET:
		return "01;35";
	case NFSC_TYPE_BLOCK:
	case NFSC_TYPE_CHAR:
		return "01;33";
	default:
		return attrs->mode & 0111 ? "01;32" : NULL;
	}
}

void name_print(const struct item *item)
{
	const char *colour = settings->colour ? colour_of(&item->attrs) : NULL;
	char *url = settings->urls ? must(remote_url(item->origin, item->below)) : NULL;

	if (colour)
		printf("\033[%sm", colour);
	output_text(url ? url : item->path);
	if (colour)
		fputs("\033[0m", stdout);
	free(url);
}
