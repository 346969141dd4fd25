#include "partial_name.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int partial_name_pick(char name[PARTIAL_NAME_MAX], nfsc_error *error)
{
	uint64_t number;

	if (getentropy(&number, sizeof number) < 0)
		return nfsc_error_set(error, errno, "cannot pick a temporary name");
	snprintf(name, PARTIAL_NAME_MAX, PARTIAL_PREFIX "%016" PRIx64, number);
	return 0;
}

bool is_partial_name(const char *name)
{
	return strncmp(name, PARTIAL_PREFIX, strlen(PARTIAL_PREFIX)) == 0;
}
