/*
 * Owners are a number in a string, or name@domain (RFC 5661, 5.9). Names are mapped through the
 * local user database, which may block: never call these on the I/O thread, or with a lock held.
 */
#ifndef NFS4_OWNERS_H
#define NFS4_OWNERS_H

#include "nfs4/attrs.h"

#include <pthread.h>

enum owner_kind { OWNER_USER, OWNER_GROUP, OWNER_KINDS };
enum { OWNERS_CACHED = 128, OWNER_CACHED_SIZE = 80 };

struct owners {
	pthread_mutex_t lock;
	char domain[NFS4_OWNER_SIZE / 2]; /* the server's; empty until it has sent a name */
	struct cached_owner {
		int64_t expires_at;
		uint32_t id;
		char name[OWNER_CACHED_SIZE];
	} cache[OWNER_KINDS][OWNERS_CACHED];
};

/* For zeroed memory. */
void owners_init(struct owners *owners);
void owners_destroy(struct owners *owners);
/* NFSC_ID_UNKNOWN if there is no such account. */
uint32_t owners_to_id(struct owners *owners, enum owner_kind kind, name4 owner);
/* Sets `uid` and `gid`. */
void owners_map(struct owners *owners, struct nfs4_attrs *attrs);
/* Writes name@domain if `by_name`, the server uses names and the id has one. Else the number. */
name4 owners_from_id(struct owners *owners, enum owner_kind kind, uint32_t id, bool by_name,
                     char text[NFS4_OWNER_SIZE]);

#endif
