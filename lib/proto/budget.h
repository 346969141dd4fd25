/* The memory that all of a server's files may hold for one direction. */
#ifndef PROTO_BUDGET_H
#define PROTO_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct budget {
	size_t limit;
	atomic_size_t held;
	atomic_bool is_wanted; /* a file has found no room since idle ones last gave theirs back */
};

static inline bool budget_has_room(const struct budget *budget)
{
	return budget->held < budget->limit;
}

#endif
