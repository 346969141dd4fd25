#include "server.h"

#include <stddef.h>

static status nothing(struct call *call, struct buffer *out)
{
	(void)call, (void)out;
	return STATUS_OK;
}

const struct procedure procedures[] = {
	{"NULL", NULL, NFS, 0, "", nothing, -1, false},
	{"GETATTR", NULL, NFS, 1, "h", nfs_getattr, 0, false},
	{"SETATTR", NULL, NFS, 2, "hag", nfs_setattr, 2, true},
	{"LOOKUP", NULL, NFS, 3, "hn", nfs_lookup, 1, false},
	{"ACCESS", NULL, NFS, 4, "hc", nfs_access, 1, false},
	{"READLINK", NULL, NFS, 5, "h", nfs_readlink, 1, false},
	{"READ", NULL, NFS, 6, "hoc", nfs_read, 1, false},
	{"WRITE", NULL, NFS, 7, "hocw", nfs_write, 2, true},
	{"CREATE", "CHANGE", NFS, 8, "hnk", nfs_create, 2, true},
	{"MKDIR", "CHANGE", NFS, 9, "hna", nfs_mkdir, 2, true},
	{"SYMLINK", "CHANGE", NFS, 10, "hnaN", nfs_symlink, 2, true},
	{"MKNOD", "CHANGE", NFS, 11, "hnm", nfs_mknod, 2, true},
	{"REMOVE", "CHANGE", NFS, 12, "hn", nfs_remove, 2, true},
	{"RMDIR", "CHANGE", NFS, 13, "hn", nfs_rmdir, 2, true},
	{"RENAME", "CHANGE", NFS, 14, "hnHN", nfs_rename, 4, true},
	{"LINK", "CHANGE", NFS, 15, "hHn", nfs_link, 3, true},
	{"READDIR", "LIST", NFS, 16, "hovc", nfs_readdir, 1, false},
	{"READDIRPLUS", "LIST", NFS, 17, "hovcc", nfs_readdirplus, 1, false},
	{"FSSTAT", NULL, NFS, 18, "h", nfs_fsstat, 1, false},
	{"FSINFO", NULL, NFS, 19, "h", nfs_fsinfo, 1, false},
	{"PATHCONF", NULL, NFS, 20, "h", nfs_pathconf, 1, false},
	{"COMMIT", NULL, NFS, 21, "hoc", nfs_commit, 2, true},
	{"NULL", NULL, MOUNT, 0, "", nothing, -1, false},
	{"MNT", NULL, MOUNT, 1, "n", mount_mnt, 0, false},
	{"DUMP", NULL, MOUNT, 2, "", mount_dump, -1, false},
	{"UMNT", NULL, MOUNT, 3, "n", nothing, -1, false},
	{"UMNTALL", NULL, MOUNT, 4, "", nothing, -1, false},
	{"EXPORT", NULL, MOUNT, 5, "", mount_export, -1, false},
	{"NULL", NULL, RPCBIND, 0, "", nothing, -1, false},
	{"GETADDR", "GETPORT", RPCBIND, 3, "b", rpcbind_getaddr, -1, false},
	{"GETVERSADDR", NULL, RPCBIND, 9, "b", rpcbind_getaddr, -1, false},
	{"NULL", NULL, NFSACL, 0, "", nothing, -1, false},
	{"GETACL", NULL, NFSACL, 1, "hc", acl_getacl, 1, false},
	{"SETACL", NULL, NFSACL, 2, "hcr", acl_setacl, 1, true},
	{0},
};
