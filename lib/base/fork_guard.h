/* Tells the process that armed it from that process's forks, cheaply enough for any call. */
#ifndef BASE_FORK_GUARD_H
#define BASE_FORK_GUARD_H

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one is not armed. */
struct fork_guard {
	_Atomic pid_t process;
	bool *mark; /* true, in memory that a fork wipes; NULL where there is none such */
};

void fork_guard_arm(struct fork_guard *guard);
void fork_guard_destroy(struct fork_guard *guard);
bool fork_guard_is_armed(const struct fork_guard *guard);
bool fork_guard_has_forked(const struct fork_guard *guard);

#endif
