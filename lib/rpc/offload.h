/* Runs work that cannot be cancelled, as the resolver's and Kerberos's, so that it can be left. */
#ifndef RPC_OFFLOAD_H
#define RPC_OFFLOAD_H

#include "rpc/call.h"

/* Part of an allocated object that holds all that the work touches. */
struct offload {
	int (*run)(struct offload *offload, nfsc_error *error);
	void (*destroy)(struct offload *offload);
	pthread_mutex_t lock;
	struct event *event; /* NULL once it is abandoned */
	bool is_done;
	int result;
	nfsc_error error;
};

/*
 * Returns what `run` does. The engine's end, or this thread's interrupt, ends the wait. After any
 * failure the object is no longer the caller's: it is destroyed as soon as the work is over.
 */
int offload_run(struct rpc_engine *engine, struct offload *offload, nfsc_error *error);

#endif
