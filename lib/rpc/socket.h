/* Opening TCP sockets: the source address, reserved ports, and a race between addresses. */
#ifndef RPC_SOCKET_H
#define RPC_SOCKET_H

#include "rpc/address.h"

#include <poll.h>

/* Bounds a thread's blocking waits. */
struct deadline {
	int64_t at;
	int stop_fd; /* readable once the engine stops */
};

struct socket_plan {
	const struct rpc_settings *settings;
	const struct address_list *addresses;
	struct address_list sources; /* those of srcaddr, if it is given */
	unsigned first;              /* the address to try first */
	uint16_t port;
	bool reserved;
	uint16_t source_port; /* to use again if it is free; 0: any */
	struct deadline deadline;
	int early_fd; /* from socket_begin, or -1; socket_connect uses or closes it */
};

/* Starts to connect to the first address, and returns the descriptor or -1. */
int socket_begin(const struct socket_plan *plan);
/* Returns a connected, non-blocking descriptor, and which address it reached. */
int socket_connect(const struct socket_plan *plan, unsigned *winner, nfsc_error *error);
/* Waits for poll's `events`. Fails with ETIMEDOUT or ECANCELED. */
int socket_wait(int fd, short events, struct deadline deadline, nfsc_error *error);
bool socket_may_reserve(void);
/* How many written bytes the peer has yet to acknowledge; 0 where the system cannot tell. */
size_t socket_unacknowledged(int fd);
/* Makes close discard what is unsent, and leave no TIME_WAIT behind. */
void socket_make_abortive(int fd);

#endif
