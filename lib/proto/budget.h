/* The memory that all of a server's files may hold for one direction. */
#ifndef PROTO_BUDGET_H
#define PROTO_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

struct budget {
	size_t limit;
	atomic_size_t held;
};

static inline bool budget_has_room(const struct budget *budget)
{
	return budget->held < budget->limit;
}

#endif
