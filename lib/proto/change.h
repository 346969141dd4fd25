/* Changes of attributes: what is a valid one, and whether the server really made it. */
#ifndef PROTO_CHANGE_H
#define PROTO_CHANGE_H

#include "proto/proto.h"

enum { MODE_BITS = 07777 };

int change_check(const nfsc_change *change, bool may_guard, nfsc_error *error);
/* Refuses any type but a device, a socket or a FIFO. */
int special_type_check(uint32_t type, nfsc_error *error);
/*
 * Fails with EPERM, and no protocol, if the server accepts a mode or an owner and keeps another.
 * The type of `after` is 0 if the server did not say.
 */
int change_apply(const struct proto_route *route, const nfsc_handle *handle, void *state,
                 const nfsc_change *change, nfsc_attrs *after, nfsc_error *error);

#endif
