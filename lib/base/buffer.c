#include "base/buffer.h"

#include "base/macros.h"

#include <assert.h>
#include <errno.h>
#include <stdlib.h>

#define SPARE_BYTES_MAX (32 * MIB)
/* With the records that are arriving, and the program itself, a process stays within 96 MiB. */
#define SCARCE_FROM (64 * MIB)
#define TIGHT_FROM (36 * MIB)
#define FULL_FROM (58 * MIB)
#define SMALLEST_CLASS (32 * KIB)
/* So that a payload of a power of two, with its headers, stays in that power's class. */
#define HEADER_ROOM (2 * KIB)

/* Of the buffers that have a class. */
static atomic_size_t large_bytes, spare_bytes;

enum buffer_pressure buffer_pressure(void)
{
	size_t spare = spare_bytes, all = large_bytes, used = all - LESSER(spare, all);

	if (used >= FULL_FROM)
		return used >= SCARCE_FROM ? BUFFERS_SCARCE : BUFFERS_FULL;
	return used >= TIGHT_FROM ? BUFFERS_TIGHT : BUFFERS_AMPLE;
}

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
		spare_bytes -= buffer->capacity;
	}
	pthread_mutex_unlock(&pool->lock);
	return buffer;
}

static bool keep_spare(struct buffer *buffer, unsigned class)
{
	struct buffer_pool *pool = buffer->pool;
	bool has_room;

	pthread_mutex_lock(&pool->lock);
	if ((has_room = pool->spare_bytes < SPARE_BYTES_MAX && large_bytes < SCARCE_FROM)) {
		buffer->next_spare = pool->spare[class];
		pool->spare[class] = buffer;
		pool->spare_bytes += buffer->capacity;
		spare_bytes += buffer->capacity;
	}
	pthread_mutex_unlock(&pool->lock);
	return has_room;
}

static void free_large(struct buffer *buffer)
{
	large_bytes -= buffer->capacity;
	free(buffer);
}

static void recycle(struct buffer *buffer)
{
	unsigned class = class_of(buffer->capacity);

	if (class == BUFFER_CLASSES)
		free(buffer);
	else if (!keep_spare(buffer, class))
		free_large(buffer);
}

void buffer_pool_drain(struct buffer_pool *pool)
{
	struct buffer *buffer;

	for (unsigned class = 0; class < BUFFER_CLASSES; class += 1)
		while ((buffer = take_spare(pool, class)))
			free_large(buffer);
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

	if (!buffer) {
		if (!(buffer = malloc(sizeof *buffer + capacity)))
			return -ENOMEM;
		large_bytes += class < BUFFER_CLASSES ? capacity : 0;
	}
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

void slice_discard(struct slice *slice)
{
	size_t size = slice->size;

	slice_release(slice);
	slice->size = size;
}

void slice_skip(struct slice *slice, size_t size)
{
	assert(size <= slice->size);
	if (slice->bytes)
		slice->bytes += size;
	slice->size -= size;
}
