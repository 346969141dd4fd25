/* A host's socket addresses. */
#ifndef RPC_ADDRESS_H
#define RPC_ADDRESS_H

#include "rpc/settings.h"

#include <netinet/in.h>
#include <sys/socket.h>

enum { ADDRESS_TEXT_SIZE = 64 };

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

struct address_list {
	union address items[RPC_ADDRESSES_MAX];
	unsigned count;
};

struct rpc_engine;

/* Blocks on the system's resolver, but not beyond the engine's end. */
int address_resolve(struct rpc_engine *engine, const char *host, struct address_list *list,
                    nfsc_error *error);
socklen_t address_size(const union address *address);
uint16_t address_port(const union address *address);
void address_set_port(union address *address, uint16_t port);
/* Returns `text`, which gets the address without its port. */
const char *address_text(const union address *address, char text[ADDRESS_TEXT_SIZE]);
/* The same for every port of one address. */
uint64_t address_identity(const union address *address);

#endif
