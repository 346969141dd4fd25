/* A client is one view of a server, with its own identity, timeout and cancel state. */
#ifndef CLIENT_CLIENT_H
#define CLIENT_CLIENT_H

#include "base/event.h"
#include "client/server.h"

/* Threads that start on one view together discover once, and share the outcome. */
struct gate {
	pthread_mutex_t lock;
	struct event opened;
	bool is_closed;
	unsigned losses; /* of the server */
	nfsc_error loss;
};

struct nfsc {
	atomic_uint references;
	struct server *server;
	struct view_settings settings;
	struct rpc_caller caller;
	struct rpc_auth *auth; /* AUTH_SYS */
	nfsc_node *base;       /* NULL: the location */
	nfsc *parent;          /* of a scope */
	struct gate gate;
	const struct exports *_Atomic exports; /* the list that nfsc_get_export is going through */
};

nfsc *client_ref(nfsc *client);
/* A view that can be cancelled by itself, and is cancelled with `client` too. */
nfsc *client_scope(nfsc *client, nfsc_error *error);
/* Fails if the client was inherited through a fork, or is cancelled or interrupted. */
int client_check(const nfsc *client, nfsc_error *error);
/* See proto_is_refusal too. */
enum proto_failure client_failure(const nfsc *client, const nfsc_error *error);
/* For calls to an export; with NULL, for those that concern none. */
struct proto_route client_route(nfsc *client, struct proto_export *mount);

#endif
