/* What to change when a server denies a call. */
#ifndef PROTO_HINTS_H
#define PROTO_HINTS_H

#include "proto/route.h"

/* A right, for the owner, the group and others alike. */
enum { MODE_READ = 0444, MODE_WRITE = 0222, MODE_SEARCH = 0111 };

bool proto_error_is_too_weak(const nfsc_error *error);
/* For a denial that the client's place or protection may explain, rather than who it is. */
void proto_hint_at_client(nfsc_error *error, const struct proto_server *server,
                          const struct rpc_call *call, bool is_mount);
/* If the mode `allows_all` to do what was refused, who we are is not the cause. */
void proto_hint_at_identity(nfsc_error *error, const struct proto_route *route, bool allows_all);
/* For a failure of Kerberos, where the URL names a user. */
void proto_hint_at_uid(nfsc_error *error);
/* Learns from a file that was just made, or read, whether the export squashes root. */
void proto_note_root(const struct proto_route *route, const nfsc_attrs *attrs, bool was_read);
/* Whether root squash can be behind a refusal. */
bool proto_may_squash(const struct proto_route *route);
bool proto_mode_allows_all(uint32_t mode, uint32_t rights);

#endif
