#include "xattrs.h"

#include "../common/failure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* All the values are held at once, and a server chooses their number and sizes. */
enum { TOTAL_MAX = 16 * 1024 * 1024 };

bool xattrs_apply_to(uint32_t type)
{
	return type == NFSC_TYPE_FILE || type == NFSC_TYPE_DIRECTORY;
}

bool xattrs_exist_in(struct tree *tree)
{
	return !tree->client || nfsc_get_version(tree->client, NULL) != 3;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct xattr *)a)->name, ((const struct xattr *)b)->name);
}

int xattrs_fetch(struct place place, struct xattrs *xattrs, nfsc_error *error)
{
	size_t count = 0, total = 0;

	*xattrs = (struct xattrs){.names = place.tree->list_xattrs(place, error)};
	if (!xattrs->names)
		return -error->code;
	for (const char *name = xattrs->names; *name; name += strlen(name) + 1)
		count++;
	if (!(xattrs->items = calloc(count + 1, sizeof *xattrs->items)))
		return nfsc_error_set(error, ENOMEM, "cannot list the extended attributes");
	for (const char *name = xattrs->names; *name; name += strlen(name) + 1) {
		struct xattr *item = &xattrs->items[xattrs->count];

		item->name = name;
		item->value = place.tree->get_xattr(place, name, &item->size, error);
		if (!item->value && error->code != ENODATA)
			return -error->code;
		xattrs->count += item->value != NULL;
		if ((total += item->size) > TOTAL_MAX)
			return FAIL(error, E2BIG, "its extended attributes exceed 16 MiB");
	}
	qsort(xattrs->items, xattrs->count, sizeof *xattrs->items, compare_names);
	xattrs->are_known = true;
	return 0;
}

int xattrs_read(struct place place, struct xattrs *xattrs, nfsc_error *error)
{
	*xattrs = (struct xattrs){0};

	int result = xattrs_exist_in(place.tree) ? xattrs_fetch(place, xattrs, error) : 0;

	if (result < 0)
		xattrs_free(xattrs);
	return result == -ENOTSUP || result == -EACCES ? 0 : result;
}

void xattrs_free(struct xattrs *xattrs)
{
	for (size_t i = 0; i < xattrs->count; i++)
		free(xattrs->items[i].value);
	free(xattrs->items);
	free(xattrs->names);
	*xattrs = (struct xattrs){0};
}

static const struct xattr *find(const struct xattrs *xattrs, const struct xattr *like)
{
	return xattrs->count
	               ? bsearch(like, xattrs->items, xattrs->count, sizeof *like, compare_names)
	               : NULL;
}

static bool holds(const struct xattrs *xattrs, const struct xattr *item)
{
	const struct xattr *found = find(xattrs, item);

	return found && found->size == item->size &&
	       memcmp(found->value, item->value, item->size) == 0;
}

bool xattrs_equal(const struct xattrs *a, const struct xattrs *b)
{
	for (size_t i = 0; i < a->count; i++)
		if (!holds(b, &a->items[i]))
			return false;
	return a->count == b->count;
}

bool xattrs_were_refused(int result)
{
	return result == -ENOTSUP || result == -EACCES || result == -EPERM || result == -E2BIG ||
	       result == -ERANGE || result == -ENOSPC || result == -ENAMETOOLONG ||
	       result == -EINVAL;
}

int xattrs_write(struct place place, const struct xattrs *wanted, const struct xattrs *present,
                 nfsc_error *error)
{
	int result = 0;

	/* Removals come first, to make room. */
	for (size_t i = 0; i < present->count + wanted->count; i++) {
		bool removes = i < present->count;
		const struct xattr *item =
			removes ? &present->items[i] : &wanted->items[i - present->count];

		if (removes ? find(wanted, item) != NULL : holds(present, item))
			continue;
		if (place.tree->set_xattr(place, item->name, removes ? NULL : item->value,
		                          item->size, error) < 0)
			result = -error->code;
		if (result < 0 && !xattrs_were_refused(result))
			break;
	}
	return result;
}
