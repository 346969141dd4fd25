/* Export discovery: which export holds a path, and the exports that have been mounted. */
#ifndef CLIENT_MOUNTS_H
#define CLIENT_MOUNTS_H

#include "client/exports.h"
#include "client/sizes.h"
#include "nfs3/mount.h"

/* It lives as long as the server. */
struct mount {
	struct proto_export export;
	struct mount *next;
	const char *path, *listed_as;
	atomic_bool lacks_readdirplus, lacks_exclusive_create, is_directory;
	atomic_uint name_max;
	/* The rest is under the lock of `struct mounts`. */
	struct mount_grant grant;
	struct transfer_sizes sizes; /* 0 until FSINFO has been asked */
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

void mounts_init(struct mounts *mounts);
void mounts_destroy(struct mounts *mounts);
int mounts_list(nfsc *client, const struct exports **exports, nfsc_error *error);

/*
 * For a clean absolute path, gives the root of the export that holds it, or else a node for the
 * path itself if it is above the exports. A new mount starts `sizes`, unless that is NULL.
 */
int mounts_enter(nfsc *client, const char *path, struct sizes_request *sizes, nfsc_node **top,
                 nfsc_error *error);
/* Whether a path is that of a listed export, so that reaching it means mounting it. */
bool mounts_start_at(const struct mounts *mounts, const char *path);
struct server;
int mounts_root(struct server *server, struct mount *mount, nfsc_node **root, nfsc_error *error);
/* Mounts again if the root's handle has gone stale. */
int mounts_refresh(nfsc *client, struct mount *mount, nfsc_node **root, nfsc_error *error);

#endif
