#include "seen.h"

#include "../common/memory.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Servers reuse fileids, and some give 0 for all, so the handle must agree too. */
struct seen_file {
	const char *host;
	uint64_t fileid;
	const uint8_t *handle;
	uint32_t handle_size;
	bool counted;
};

static int compare(const void *a, const void *b)
{
	const struct seen_file *first = a;
	const struct seen_file *second = b;

	if (first->fileid != second->fileid)
		return first->fileid < second->fileid ? -1 : 1;
	if (first->handle_size != second->handle_size)
		return first->handle_size < second->handle_size ? -1 : 1;
	int order = memcmp(first->handle, second->handle, first->handle_size);

	return order ? order : strcasecmp(first->host, second->host);
}

static struct seen_file *find(struct seen *seen, const char *host, const nfsc_node *node,
                              const nfsc_attrs *attrs, bool add)
{
	const nfsc_handle *handle = nfsc_node_handle(node);
	struct seen_file key = {host, attrs->fileid, handle->bytes, handle->size, false};
	struct seen_file **found = tfind(&key, &seen->tree, compare);

	/* The folders above the exports have no handle to tell them apart. */
	if (found || !add || handle->size == 0)
		return found ? *found : NULL;
	struct seen_file *file = must(malloc(sizeof key + handle->size));

	*file = key;
	file->handle = memcpy(file + 1, handle->bytes, handle->size);
	must(tsearch(file, &seen->tree, compare));
	return file;
}

void seen_expect(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs)
{
	find(seen, host, node, attrs, true);
}

bool seen_before(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs, bool add)
{
	struct seen_file *file = find(seen, host, node, attrs, add);
	bool counted = file && file->counted;

	if (file)
		file->counted = true;
	return counted;
}

void seen_free(struct seen *seen)
{
	tdestroy(seen->tree, free);
}
