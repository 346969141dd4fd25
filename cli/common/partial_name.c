#include "partial_name.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PARTIAL_DIGITS = 16 };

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
	if (strncmp(name, PARTIAL_PREFIX, strlen(PARTIAL_PREFIX)) != 0)
		return false;
	name += strlen(PARTIAL_PREFIX);
	if (strspn(name, "0123456789abcdef") != PARTIAL_DIGITS)
		return false;
	name += PARTIAL_DIGITS;
	return !*name || strcmp(name, ".part") == 0 || strcmp(name, ".state") == 0;
}

bool is_open_elsewhere(const char *name, const nfsc_attrs *attrs)
{
	if (!attrs || attrs->type != NFSC_TYPE_FILE || strncmp(name, ".nfs", strlen(".nfs")) != 0)
		return false;
	name += strlen(".nfs");
	return *name && !name[strspn(name, "0123456789abcdefABCDEF")];
}
