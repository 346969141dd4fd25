/* Tells the process that claimed something from its forks, cheaply enough for any call. */
#ifndef BASE_OWNER_H
#define BASE_OWNER_H

#include <stdbool.h>
#include <sys/types.h>

/* A zeroed one is unclaimed. */
struct owner {
	_Atomic pid_t process;
	bool *mark; /* true, in memory that a fork wipes; NULL where there is none such */
};

void owner_claim(struct owner *owner);
void owner_destroy(struct owner *owner);
bool owner_is_claimed(const struct owner *owner);
bool owner_is_another(const struct owner *owner);

#endif
