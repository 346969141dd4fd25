#include "memory.h"

#include "report.h"

#include <errno.h>
#include <stdlib.h>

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
