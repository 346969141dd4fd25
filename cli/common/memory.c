#include "memory.h"

#include "base/vector.h"
#include "report.h"

#include <errno.h>

void *must(void *allocation)
{
	nfsc_error error;

	if (allocation)
		return allocation;
	nfsc_error_set(&error, ENOMEM, "cannot go on");
	report_fatal(NULL, &error);
}

void *must_grow(void *items, size_t count, size_t item_size)
{
	return must(array_grow(items, count, item_size));
}
