/*
 * The choice between NFSv3 and NFSv4. With version=auto it is made by the first call that succeeds,
 * and holds from then on. NFSv3 is kept wherever it serves the path, at no cost in round trips.
 */
#ifndef CLIENT_VERSION_H
#define CLIENT_VERSION_H

#include "proto/exports.h"

struct version {
	struct proto_server v3, v4;          /* one that cannot be chosen has no `ops` */
	struct proto_server *_Atomic chosen; /* NULL until then */
	struct rpc_service *probe;           /* the NFS port, to ask for its versions */
};

/*
 * `model` has the members up to `user`, but no ops. `wanted` is the option's value. No I/O. Returns
 * 0 or -ENOMEM; close it either way.
 */
int version_open(struct version *version, const struct proto_server *model, unsigned wanted);
void version_close(struct version *version);

/* NFSv3's until the choice is made. Both have the same engine. */
static inline struct proto_server *version_backend(struct version *version)
{
	struct proto_server *chosen = version->chosen;

	return chosen ? chosen : &version->v3;
}

/* The longest handle that the client may come to use. */
static inline uint32_t version_handle_max(struct version *version)
{
	bool may_be_v4 = !version->chosen && version->v4.ops;

	return (may_be_v4 ? &version->v4 : version_backend(version))->ops->handle_max;
}

/* These may make the choice, so make a new route after them. `path` is clean and absolute. */
int version_settle(struct version *version, const struct proto_route *route, const char *path,
                   nfsc_error *error);
/* Returns 3, 41 or 42. */
int version_get(struct version *version, const struct proto_route *route, const char *path,
                nfsc_error *error);
/* As the table's root and getattr, and as exports_of. */
int version_root(struct version *version, const struct proto_route *route, const char *path,
                 enum proto_search search, struct proto_root *root, nfsc_error *error);
int version_getattr(struct version *version, const struct proto_route *route,
                    const nfsc_handle *handle, nfsc_attrs *attrs, nfsc_error *error);
int version_exports(struct version *version, const struct proto_route *route,
                    const struct exports **exports, nfsc_error *error);

#endif
