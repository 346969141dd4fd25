/*
 * Makes allocations or thread creations fail. The linker sends the library's calls here, and
 * Check's too, so assert nothing between scarcity_begin and scarcity_end.
 */
#ifndef TESTS_SCARCITY_H
#define TESTS_SCARCITY_H

#include <stdbool.h>

enum resource { MEMORY, THREADS };

struct shortage {
	enum resource resource;
	long first; /* the request that fails, counted from 0 */
	bool lasts; /* so do all after it */
};

struct balance {
	long refusals;
	long blocks, threads, descriptors; /* taken and not given back */
};

void scarcity_begin(struct shortage wanted);
struct balance scarcity_end(void);

#endif
