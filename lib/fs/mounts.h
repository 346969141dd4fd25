/* Export discovery: which export holds a path, and the exports that have been mounted. */
#ifndef FS_MOUNTS_H
#define FS_MOUNTS_H

#include "fs/exports.h"
#include "nfs/call.h"
#include "nfs/mount.h"

/* It lives as long as the session. */
struct mount {
	struct mount *next;
	const char *path, *listed_as; /* NULL for the export of a saved handle */
	uint32_t flavor;              /* the export's first choice */
	bool has_alternative;         /* to Kerberos */
	atomic_bool lacks_readdirplus, lacks_exclusive_create;
	/* The rest is under the lock of `struct mounts`. */
	struct mount_grant grant;
	uint32_t read_max, write_max; /* 0 until FSINFO has been asked */
};

struct mounts {
	pthread_mutex_t lock;
	struct exports *_Atomic exports;
	struct mount *_Atomic latest; /* the list only grows, at this end */
	struct mount unknown;
};

/* Threads that start on one view together discover once, and share the outcome. */
struct mount_gate {
	pthread_cond_t opened;
	bool is_closed;
	unsigned losses; /* of the server */
	nfsc_error loss;
};

#define MOUNT_GATE_OPEN                                                                            \
	{                                                                                          \
		.opened = PTHREAD_COND_INITIALIZER                                                 \
	}

/* A new mount's FSINFO, in flight beside the look-ups that follow the mount. */
struct limits_request {
	struct mount *mount; /* NULL if none was started */
	struct nfs_call call;
};

struct transfer_sizes {
	uint32_t read, write;
};

void mounts_init(struct mounts *mounts);
void mounts_destroy(struct mounts *mounts);
int mounts_list(nfsc *client, const struct exports **exports, nfsc_error *error);

/*
 * For a clean absolute path, gives the root of the export that holds it, or else a node for the
 * path itself if it is above the exports. `limits` may be NULL; end it with mounts_finish_limits.
 */
int mounts_enter(nfsc *client, const char *path, struct limits_request *limits, nfsc_node **top,
                 nfsc_error *error);
/* Whether a path is that of a listed export, so that reaching it means mounting it. */
bool mounts_start_at(const struct mounts *mounts, const char *path);
/* Mounts again if the root's handle has gone stale. */
int mounts_refresh(nfsc *client, struct mount *mount, nfsc_node **root, nfsc_error *error);
void mounts_finish_limits(nfsc *client, struct limits_request *limits, bool is_wanted);
/* The most for one READ and one WRITE of a node's export. */
int mounts_transfer_sizes(nfsc *client, const nfsc_node *node, struct transfer_sizes *sizes,
                          nfsc_error *error);

#endif
