/*
 * What is fixed once the mount is made. The parts of nfsmount:
 *
 *	settings, connect, background   the command line, the choice of version, leaving the
 *terminal session                         libfuse's loop, and how the mount ends request, watcher,
 *signals       one request of the kernel's, and what cuts its wait short inode, pruner the files
 *that the kernel knows, and the bound on them handle, hidden, locks           open files, their
 *.nfs names and their locks operations.h                    what the kernel can ask, in a file for
 *each subject
 */
#ifndef CLI_NFSMOUNT_MOUNT_H
#define CLI_NFSMOUNT_MOUNT_H

#include "settings.h"

#include <fuse_lowlevel.h>

/* The most bytes in one request of the kernel's. */
enum { TRANSFER_MAX = 512 << 10 };

struct mount {
	struct settings settings;
	nfsc *client;
	int version;   /* of NFS: 3, 41 or 42 */
	uint64_t fsid; /* of the mounted directory */
	struct fuse_session *session;
};

extern struct mount mount;

#endif
