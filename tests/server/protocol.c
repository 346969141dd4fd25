#include "protocol.h"
#include "wire.h"

#include <errno.h>
#include <string.h>

#define AS_ROW(name, number, code) {#name, (number), (code)},
static const struct {
	const char *name;
	status value;
	int code;
} statuses[] = {STATUSES(AS_ROW) REJECTIONS(AS_ROW)};

const char *const program_names[PROGRAMS] = {"nfs", "mount", "rpcbind", "acl"};

enum program program_of(uint32_t number)
{
	static const uint32_t numbers[PROGRAMS] = {100003, 100005, 100000, 100227};
	enum program program = NFS;
	while (program < PROGRAMS && numbers[program] != number)
		program++;
	return program;
}

const char *status_name(status value)
{
	for (size_t i = 0; i < COUNT(statuses); i++)
		if (statuses[i].value == value)
			return statuses[i].name;
	return NULL;
}

int64_t status_named(const char *name)
{
	for (size_t i = 0; i < COUNT(statuses); i++)
		if (strcmp(statuses[i].name, name) == 0)
			return statuses[i].value;
	return -1;
}

status status_of(int64_t result)
{
	if (result >= 0)
		return STATUS_OK;
	for (size_t i = 1; i < COUNT(statuses); i++)
		if (statuses[i].code == errno)
			return statuses[i].value;
	return STATUS_SERVERFAULT;
}
