/* XDR in memory, and the few helpers that everything needs. Running out of memory is fatal. */
#ifndef SERVER_WIRE_H
#define SERVER_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

struct buffer {
	uint8_t *bytes;
	size_t size, capacity;
};

/* Past the end it gives zeros and sets `failed`. */
struct reader {
	const uint8_t *next;
	size_t left;
	bool failed;
};

void *need(void *allocation) __attribute__((returns_nonnull));
size_t smaller(size_t a, uint64_t b);
int64_t now_ms(void);
void random_seed(uint64_t seed);
uint64_t random_below(uint64_t limit);

/* Returns the new bytes, which are not initialised. */
uint8_t *buffer_grow(struct buffer *buffer, size_t size);
void put_bytes(struct buffer *buffer, const void *bytes, size_t size);
void put_zeros(struct buffer *buffer, size_t size);
void put_padding(struct buffer *buffer);
void put32(struct buffer *buffer, uint32_t value);
void put64(struct buffer *buffer, uint64_t value);
void put_opaque(struct buffer *buffer, const void *bytes, size_t size);
void put_string(struct buffer *buffer, const char *text);
void set32(struct buffer *buffer, size_t offset, uint32_t value);

uint32_t get32(struct reader *reader);
uint64_t get64(struct reader *reader);
struct reader get_opaque(struct reader *reader, size_t limit);

#endif
