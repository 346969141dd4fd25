#include "usage.h"

#include "../api/api.h"

#include <malloc.h>

/* Only a sanitizer defines it. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

static size_t heap_bytes(void)
{
	if (__sanitizer_get_current_allocated_bytes)
		return __sanitizer_get_current_allocated_bytes();
#if __GLIBC__ > 2 || __GLIBC_MINOR__ >= 33
	struct mallinfo2 heap = mallinfo2();
	return heap.uordblks + heap.hblkhd;
#else
	return 0;
#endif
}

/* A sanitizer keeps freed memory and records of its own, so there only the heap counts. */
static size_t resident_bytes(void)
{
	char line[256];
	if (__sanitizer_get_current_allocated_bytes)
		return 0;
	FILE *file = MUST(fopen("/proc/self/statm", "re"));
	const char *second = MUST(strchr(MUST(fgets(line, sizeof line, file)), ' '));
	fclose(file);
	return strtoul(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

struct usage usage_now(void)
{
	enum { DOTS = 2, LISTING = 1 };
	return (struct usage){.of = {[HEAP_KIB] = heap_bytes() / KIB,
	                             [RESIDENT_KIB] = resident_bytes() / KIB,
	                             [THREADS] = thread_count() - DOTS,
	                             [DESCRIPTORS] = descriptor_count() - DOTS - LISTING}};
}

/* The slack covers what is made on demand and then kept: buffers, threads and connections. */
static const struct {
	const char *name;
	size_t slack;
} resources[] = {[HEAP_KIB] = {.name = "heap KiB", .slack = 4 * KIB},
                 [RESIDENT_KIB] = {.name = "resident KiB", .slack = 32 * KIB},
                 [THREADS] = {.name = "threads", .slack = 3},
                 [DESCRIPTORS] = {.name = "descriptors", .slack = 3}};

const char *usage_name(enum resource resource)
{
	return resources[resource].name;
}

enum resource usage_growth(const struct usage *samples, size_t count)
{
	for (enum resource resource = 0; resource < RESOURCES; resource++) {
		size_t early = 0, late = SIZE_MAX;
		for (size_t i = 0; i < count; i++) {
			size_t amount = samples[i].of[resource];
			if (i < count / 2 && amount > early)
				early = amount;
			if (i >= count - count / 4 && amount < late)
				late = amount;
		}
		if (late > early + resources[resource].slack)
			return resource;
	}
	return RESOURCES;
}
