/*
 * Makes allocations or thread creations fail. The linker sends the library's calls here, and
 * Check's too, so assert nothing between shortage_begin and shortage_end.
 */
#ifndef TESTS_SHORTAGE_H
#define TESTS_SHORTAGE_H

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

void shortage_begin(struct shortage wanted);
struct balance shortage_end(void);

#endif
