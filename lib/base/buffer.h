/*
 * Counted byte buffers. A socket keeps its own reference to what it is sending, so that a call can
 * be cancelled at any moment. Large ones are recycled: fresh pages cost more than the copy.
 */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUFFER_CLASSES = 6 };

struct buffer_pool {
	pthread_mutex_t lock;
	struct buffer *spare[BUFFER_CLASSES];
	size_t spare_bytes;
};

struct buffer {
	atomic_uint references;
	size_t capacity;
	struct buffer_pool *pool;
	struct buffer *next_spare;
	alignas(8) uint8_t bytes[];
};

/* A part of a buffer. Whoever holds one says whether it owns a reference. */
struct slice {
	struct buffer *buffer;
	uint8_t *bytes;
	size_t size;
};

void buffer_pool_init(struct buffer_pool *pool);
/* Gives the spare buffers back to the system. */
void buffer_pool_drain(struct buffer_pool *pool);
void buffer_pool_destroy(struct buffer_pool *pool);

/* How much the large buffers of the whole process take. It binds those who go past their budget. */
enum buffer_pressure { BUFFERS_AMPLE, BUFFERS_TIGHT, BUFFERS_FULL, BUFFERS_SCARCE };

enum buffer_pressure buffer_pressure(void);

/* An owned slice of `size` bytes in a new buffer. Returns 0 or -ENOMEM. */
int slice_allocate(struct slice *slice, struct buffer_pool *pool, size_t size);
struct slice slice_share(struct slice slice);
void slice_release(struct slice *slice);
/* Releases the bytes, and keeps their count. Such a slice can still be shared and skipped. */
void slice_discard(struct slice *slice);
void slice_skip(struct slice *slice, size_t size);

#endif
