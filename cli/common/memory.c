#include "memory.h"

#include "report.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void *must(void *allocation)
{
	nfsc_error error;

	if (allocation)
		return allocation;
	nfsc_error_set(&error, ENOMEM, "cannot go on");
	report_fatal(NULL, &error);
}

/* The capacity is the count rounded up to a power of two, so it need not be stored. */
void *must_grow(void *items, size_t count, size_t item_size)
{
	if (count & (count - 1))
		return items;
	return must(reallocarray(items, count ? 2 * count : 1, item_size));
}

char *must_join(const char *folder, const char *name)
{
	size_t length = strlen(folder);
	char *path = must(malloc(length + strlen(name) + 2));
	char *end = stpcpy(path, folder);

	if (length > 0 && *name && end[-1] != '/')
		*end++ = '/';
	stpcpy(end, name);
	return path;
}
