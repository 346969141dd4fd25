#include "base/buffer.h"

#include "base/macros.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#define SPARE_BYTES_MAX (32 * MIB)
#define SMALLEST_CLASS (32 * KIB)
/* So that a payload of a power of two, with its headers, stays in that power's class. */
#define HEADER_ROOM (2 * KIB)

static size_t class_capacity(unsigned class)
{
	return (SMALLEST_CLASS << class) + HEADER_ROOM;
}

/* BUFFER_CLASSES for a size that is left to malloc. */
static unsigned class_of(size_t size)
{
	unsigned class = 0;

	if (size <= SMALLEST_CLASS / 2)
		return BUFFER_CLASSES;
	while (class < BUFFER_CLASSES && class_capacity(class) < size)
		class += 1;
	return class;
}

void buffer_pool_init(struct buffer_pool *pool)
{
	*pool = (struct buffer_pool){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static struct buffer *take_spare(struct buffer_pool *pool, unsigned class)
{
	struct buffer *buffer;

	pthread_mutex_lock(&pool->lock);
	buffer = pool->spare[class];
	if (buffer) {
		pool->spare[class] = buffer->next_spare;
		pool->spare_bytes -= buffer->capacity;
	}
	pthread_mutex_unlock(&pool->lock);
	return buffer;
}

static void recycle(struct buffer *buffer)
{
	struct buffer_pool *pool = buffer->pool;
	unsigned class = class_of(buffer->capacity);

	if (class < BUFFER_CLASSES) {
		pthread_mutex_lock(&pool->lock);
		if (pool->spare_bytes < SPARE_BYTES_MAX) {
			buffer->next_spare = pool->spare[class];
			pool->spare[class] = buffer;
			pool->spare_bytes += buffer->capacity;
			buffer = NULL;
		}
		pthread_mutex_unlock(&pool->lock);
	}
	free(buffer);
}

void buffer_pool_drain(struct buffer_pool *pool)
{
	struct buffer *buffer;

	for (unsigned class = 0; class < BUFFER_CLASSES; class += 1)
		while ((buffer = take_spare(pool, class)))
			free(buffer);
}

void buffer_pool_destroy(struct buffer_pool *pool)
{
	buffer_pool_drain(pool);
	pthread_mutex_destroy(&pool->lock);
}

int slice_allocate(struct slice *slice, struct buffer_pool *pool, size_t size)
{
	unsigned class = class_of(size);
	size_t capacity = class < BUFFER_CLASSES ? class_capacity(class) : size;
	struct buffer *buffer = class < BUFFER_CLASSES ? take_spare(pool, class) : NULL;

	if (!buffer)
		buffer = malloc(sizeof *buffer + capacity);
	if (!buffer)
		return -ENOMEM;
	atomic_init(&buffer->references, 1);
	buffer->capacity = capacity;
	buffer->pool = pool;
	*slice = (struct slice){.buffer = buffer, .bytes = buffer->bytes, .size = size};
	return 0;
}

struct slice slice_share(struct slice slice)
{
	if (slice.buffer)
		atomic_fetch_add(&slice.buffer->references, 1);
	return slice;
}

void slice_release(struct slice *slice)
{
	if (slice->buffer && atomic_fetch_sub(&slice->buffer->references, 1) == 1)
		recycle(slice->buffer);
	*slice = (struct slice){0};
}

void slice_skip(struct slice *slice, size_t size)
{
	assert(size <= slice->size);
	slice->bytes += size;
	slice->size -= size;
}
