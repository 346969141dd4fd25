#include "shortage.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

enum { DESCRIPTORS_SEEN = 128 };

#define WRAPS(type, name, ...) type __real_##name(__VA_ARGS__), __wrap_##name(__VA_ARGS__)
WRAPS(void, free, void *);
typedef void *block;
WRAPS(block, malloc, size_t);
WRAPS(block, calloc, size_t, size_t);
WRAPS(block, realloc, void *, size_t);
WRAPS(block, reallocarray, void *, size_t, size_t);
WRAPS(block, strdup, const char *);
WRAPS(block, strndup, const char *, size_t);
WRAPS(int, pthread_create, pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
WRAPS(int, pthread_join, pthread_t, void **);

static struct shortage shortage;
static bool is_short;
static long descriptors_before;
static atomic_long requests, refusals, blocks, threads;

/* Relaxed, or the counting would order the threads and hide their races from ThreadSanitizer. */
static long add(atomic_long *counter, long amount)
{
	return atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

static bool refuses(enum resource resource)
{
	long request;

	if (!is_short || resource != shortage.resource)
		return false;
	request = add(&requests, 1);
	if (request < shortage.first || (request > shortage.first && !shortage.lasts))
		return false;
	add(&refusals, 1);
	errno = ENOMEM;
	return true;
}

static block counted(block allocation, bool is_new)
{
	add(&blocks, allocation && is_new);
	return allocation;
}

block __wrap_malloc(size_t size)
{
	return refuses(MEMORY) ? NULL : counted(__real_malloc(size), true);
}

block __wrap_calloc(size_t count, size_t size)
{
	return refuses(MEMORY) ? NULL : counted(__real_calloc(count, size), true);
}

block __wrap_realloc(void *old, size_t size)
{
	return refuses(MEMORY) ? NULL : counted(__real_realloc(old, size), !old);
}

block __wrap_reallocarray(void *old, size_t count, size_t size)
{
	return refuses(MEMORY) ? NULL : counted(__real_reallocarray(old, count, size), !old);
}

block __wrap_strdup(const char *text)
{
	return refuses(MEMORY) ? NULL : counted(__real_strdup(text), true);
}

block __wrap_strndup(const char *text, size_t most)
{
	return refuses(MEMORY) ? NULL : counted(__real_strndup(text, most), true);
}

void __wrap_free(void *allocation)
{
	add(&blocks, allocation ? -1 : 0);
	__real_free(allocation);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
	int code = refuses(THREADS) ? EAGAIN
	                            : __real_pthread_create(thread, attributes, run, argument);

	add(&threads, code == 0);
	return code;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
	add(&threads, -1);
	return __real_pthread_join(thread, result);
}

static long count_descriptors(void)
{
	long count = 0;

	for (int fd = 0; fd < DESCRIPTORS_SEEN; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

void shortage_begin(struct shortage wanted)
{
	descriptors_before = count_descriptors();
	requests = 0;
	refusals = 0;
	blocks = 0;
	threads = 0;
	shortage = wanted;
	is_short = true;
}

struct balance shortage_end(void)
{
	is_short = false;
	return (struct balance){refusals, blocks, threads,
	                        count_descriptors() - descriptors_before};
}
