#include "wire.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static uint64_t random_state;

void *need(void *allocation)
{
	if (!allocation)
		errx(1, "out of memory");
	return allocation;
}

size_t smaller(size_t a, uint64_t b)
{
	return a < b ? a : (size_t)b;
}

int64_t now_ms(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void random_seed(uint64_t seed)
{
	random_state = seed;
}

uint64_t random_below(uint64_t limit)
{
	random_state = random_state * 6364136223846793005U + 1442695040888963407U;
	return limit ? (random_state >> 32) % limit : 0;
}

uint8_t *buffer_grow(struct buffer *buffer, size_t size)
{
	if (!buffer->bytes || size > buffer->capacity - buffer->size) {
		buffer->capacity = buffer->size * 2 + size + 256;
		buffer->bytes = need(realloc(buffer->bytes, buffer->capacity));
	}
	buffer->size += size;
	return buffer->bytes + buffer->size - size;
}

void put_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
	if (size)
		memcpy(buffer_grow(buffer, size), bytes, size);
}

void put_zeros(struct buffer *buffer, size_t size)
{
	memset(buffer_grow(buffer, size), 0, size);
}

void put_padding(struct buffer *buffer)
{
	put_zeros(buffer, -buffer->size % 4);
}

void set32(struct buffer *buffer, size_t offset, uint32_t value)
{
	for (size_t i = 0; i < 4; i++)
		buffer->bytes[offset + i] = (uint8_t)(value >> (24 - 8 * i));
}

void put32(struct buffer *buffer, uint32_t value)
{
	buffer_grow(buffer, 4);
	set32(buffer, buffer->size - 4, value);
}

void put64(struct buffer *buffer, uint64_t value)
{
	put32(buffer, (uint32_t)(value >> 32));
	put32(buffer, (uint32_t)value);
}

void put_opaque(struct buffer *buffer, const void *bytes, size_t size)
{
	put32(buffer, (uint32_t)size);
	put_bytes(buffer, bytes, size);
	put_padding(buffer);
}

void put_string(struct buffer *buffer, const char *text)
{
	put_opaque(buffer, text, strlen(text));
}

static bool skip(struct reader *reader, size_t size)
{
	reader->failed |= size > reader->left;
	if (reader->failed)
		return false;
	reader->next += size;
	reader->left -= size;
	return true;
}

uint32_t get32(struct reader *reader)
{
	const uint8_t *b = reader->next;
	if (!skip(reader, 4))
		return 0;
	return (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3];
}

uint64_t get64(struct reader *reader)
{
	uint64_t high = get32(reader);
	return high << 32 | get32(reader);
}

struct reader get_opaque(struct reader *reader, size_t limit)
{
	size_t size = get32(reader);
	const uint8_t *start = reader->next;
	reader->failed |= size > limit;
	return (struct reader){start, skip(reader, size + -size % 4) ? size : 0, false};
}
