#include "partial_name.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* As many as one call of getentropy gives. */
enum { BATCH = 32 };

int partial_name_pick(char name[PARTIAL_NAME_MAX], nfsc_error *error)
{
	static _Thread_local uint64_t numbers[BATCH];
	static _Thread_local size_t unused;

	if (unused == 0) {
		if (getentropy(numbers, sizeof numbers) < 0)
			return nfsc_error_set(error, errno, "cannot pick a temporary name");
		unused = BATCH;
	}
	snprintf(name, PARTIAL_NAME_MAX, PARTIAL_PREFIX "%016" PRIx64, numbers[--unused]);
	return 0;
}

bool is_partial_name(const char *name)
{
	return strncmp(name, PARTIAL_PREFIX, strlen(PARTIAL_PREFIX)) == 0;
}
