/* The headers of calls and replies (RFC 5531, section 9). It does no I/O. */
#ifndef RPC_MESSAGE_H
#define RPC_MESSAGE_H

#include "rpc/call.h"

/* A record mark, six words, a credential and a verifier. */
#define MESSAGE_HEADER_MAX ((size_t)4 + 24 + 2 * (size_t)(8 + MAX_AUTH_BYTES))

/* One record on its way out. It owns its slices, which shrink as they are sent. */
struct outgoing {
	struct slice head, payload;
	size_t padding;
};

struct reply_header {
	struct rpc_msg message;
	char verifier_body[MAX_AUTH_BYTES];
	size_t size;
};

size_t outgoing_size(const struct outgoing *message);
void outgoing_skip(struct outgoing *message, size_t size);
void outgoing_release(struct outgoing *message);

/* Allocates the head, and encodes it up to the end of the credential, which `xdr` is left at. */
int message_begin(struct outgoing *message, XDR *xdr, struct buffer_pool *pool,
                  const struct rpc_call *call, struct opaque_auth credential, size_t body_size);
/* Ends the head where `xdr` stands, attaches the payload, and writes the record mark. */
void message_end(struct outgoing *message, XDR *xdr, struct slice payload);
/* The whole message, for a call whose credential needs no mechanism. */
int message_build(struct outgoing *message, struct buffer_pool *pool, const struct rpc_call *call);

/* The big-endian word that `bytes` starts with, which must have one. */
uint32_t message_first_word(struct slice bytes);
int message_decode_reply(struct slice record, struct reply_header *header, nfsc_error *error);
/* Fails, with the cause, unless the server accepted the call and carried it out. */
int message_check_reply(const struct reply_header *header, const struct rpc_request *request,
                        nfsc_error *error);

#endif
