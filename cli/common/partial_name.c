#include "partial_name.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PARTIAL_DIGITS = 16, MACHINE_DIGITS = 8, PID_DIGITS = 6, PID_LIMIT = 1 << 24 };

#define HEX "0123456789abcdef"

/* Stands for the processes whose numbers mean the same as ours. Empty if that is not known. */
static char machine[MACHINE_DIGITS + 1];
static pthread_once_t machine_once = PTHREAD_ONCE_INIT;

static void find_machine(void)
{
	struct {
		char boot[40], space[40], host[256];
	} facts = {0};
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return;
	if (read(fd, facts.boot, sizeof facts.boot) > 0 &&
	    readlink("/proc/self/ns/pid", facts.space, sizeof facts.space) > 0 &&
	    gethostname(facts.host, sizeof facts.host) == 0 && getpid() < PID_LIMIT)
		snprintf(machine, sizeof machine, "%08" PRIx32,
		         (uint32_t)hash_bytes(0, &facts, sizeof facts));
	close(fd);
}

int partial_name_pick(char name[PARTIAL_NAME_MAX], nfsc_error *error)
{
	uint64_t number;

	if (getentropy(&number, sizeof number) < 0)
		return nfsc_error_set(error, errno, "cannot pick a temporary name");
	pthread_once(&machine_once, find_machine);
	if (*machine)
		snprintf(name, PARTIAL_NAME_MAX, PARTIAL_PREFIX "%016" PRIx64 "-%s%06x", number,
		         machine, (unsigned)getpid() % PID_LIMIT);
	else
		snprintf(name, PARTIAL_NAME_MAX, PARTIAL_PREFIX "%016" PRIx64, number);
	return 0;
}

bool is_partial_name(const char *name)
{
	if (strncmp(name, PARTIAL_PREFIX, strlen(PARTIAL_PREFIX)) != 0)
		return false;
	name += strlen(PARTIAL_PREFIX);
	if (strspn(name, HEX) != PARTIAL_DIGITS)
		return false;
	name += PARTIAL_DIGITS;
	if (*name == '-')
		return strlen(++name) == MACHINE_DIGITS + PID_DIGITS && !name[strspn(name, HEX)];
	return !*name || strcmp(name, ".part") == 0 || strcmp(name, ".state") == 0;
}

bool partial_name_is_abandoned(const char *name)
{
	const char *maker =
		is_partial_name(name) ? strchr(name + strlen(PARTIAL_PREFIX), '-') : NULL;

	pthread_once(&machine_once, find_machine);
	return maker && *machine && strncmp(maker + 1, machine, MACHINE_DIGITS) == 0 &&
	       kill((pid_t)strtol(maker + 1 + MACHINE_DIGITS, NULL, 16), 0) < 0 && errno == ESRCH;
}

bool is_open_elsewhere(const char *name, const nfsc_attrs *attrs)
{
	if (!attrs || attrs->type != NFSC_TYPE_FILE || strncmp(name, ".nfs", strlen(".nfs")) != 0)
		return false;
	name += strlen(".nfs");
	return *name && !name[strspn(name, "0123456789abcdefABCDEF")];
}
