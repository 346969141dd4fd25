/* RPC for the bare client: calls as root, replies in one fragment. Any failure is fatal. */
#ifndef BENCH_BARE_RPC_H
#define BENCH_BARE_RPC_H

#include "wire.h"

enum { PROGRAM_NFS = 100003, PROGRAM_MOUNT = 100005, TRANSFER_MAX = 1 << 20 };

struct link {
	int socket;
	size_t received;
	uint8_t record[2 * TRANSFER_MAX];
};

void link_open(struct link *link, const char *address, uint16_t port);

/* Returns the one call under construction, for its arguments. */
struct buffer *call_begin(uint32_t id, uint32_t program, uint32_t procedure);
void call_send(struct link *link, const void *payload, size_t size);

/* Reads once. When a reply is whole, gives its call's id and its results after the status. */
bool reply_receive(struct link *link, uint32_t *id, struct reader *results);
/* Sends the call and waits for its results. */
struct reader call_wait(struct link *link);

#endif
