/*
 * The 22 procedures of NFSv3 (RFC 1813), typed. nfsc_nfs3(3) is the manual.
 *
 * Each makes one call, retried as any other, and returns 0 only for NFS3_OK. Whenever the server
 * answered, `reply` holds what it said, for a failure too. Nothing is cached, and nothing works
 * out what a replayed change did: `head.replayed` leaves that to the caller.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef NFSCLIENT_NFS3_H
#define NFSCLIENT_NFS3_H

#include <nfsclient.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For `flags`: send the call once, and give JUKEBOX or a lost connection as the result. */
enum { NFSC_NFS3_SINGLE_TRY = 1 << 0 };

enum { NFSC_NFS3_UNSTABLE = 0, NFSC_NFS3_DATA_SYNC = 1, NFSC_NFS3_FILE_SYNC = 2 };
enum { NFSC_NFS3_UNCHECKED = 0, NFSC_NFS3_GUARDED = 1, NFSC_NFS3_EXCLUSIVE = 2 };

typedef struct nfsc_nfs3_head {
	uint32_t answered;
	uint32_t status;   /* nfsstat3 */
	uint32_t replayed; /* the server may have received the call more than once */
	uint32_t reserved[5];
} nfsc_nfs3_head;

/* Weak cache consistency data. Here and below, attributes that were left out have type 0. */
typedef struct nfsc_nfs3_wcc {
	uint32_t has_before;
	uint32_t reserved;
	uint64_t size_before;
	nfsc_time mtime_before;
	nfsc_time ctime_before;
	nfsc_attrs after;
} nfsc_nfs3_wcc;

typedef struct nfsc_nfs3_attrs_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
} nfsc_nfs3_attrs_reply;

typedef struct nfsc_nfs3_change_reply {
	nfsc_nfs3_head head;
	nfsc_nfs3_wcc wcc; /* of the file for SETATTR, else of its directory */
} nfsc_nfs3_change_reply;

typedef struct nfsc_nfs3_lookup_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	nfsc_attrs dir_attrs;
	nfsc_handle handle;
} nfsc_nfs3_lookup_reply;

typedef struct nfsc_nfs3_access_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	uint32_t rights; /* NFSC_MAY_* */
} nfsc_nfs3_access_reply;

typedef struct nfsc_nfs3_readlink_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	char target[4097];
} nfsc_nfs3_readlink_reply;

typedef struct nfsc_nfs3_read_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	uint32_t count;
	uint32_t eof;
} nfsc_nfs3_read_reply;

typedef struct nfsc_nfs3_write_reply {
	nfsc_nfs3_head head;
	nfsc_nfs3_wcc wcc;
	uint32_t count; /* these two are 0 for COMMIT */
	uint32_t stability;
	uint64_t verifier;
} nfsc_nfs3_write_reply;

typedef struct nfsc_nfs3_create_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	nfsc_nfs3_wcc dir_wcc;
	nfsc_handle handle; /* of size 0 if it was left out */
} nfsc_nfs3_create_reply;

typedef struct nfsc_nfs3_rename_reply {
	nfsc_nfs3_head head;
	nfsc_nfs3_wcc dir_wcc;
	nfsc_nfs3_wcc new_dir_wcc;
} nfsc_nfs3_rename_reply;

typedef struct nfsc_nfs3_link_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	nfsc_nfs3_wcc dir_wcc;
} nfsc_nfs3_link_reply;

/* Which page of a listing to fetch. The first has cookie and verifier 0. */
typedef struct nfsc_nfs3_page {
	uint64_t cookie;
	uint64_t verifier;
	uint32_t dircount; /* READDIRPLUS only */
	uint32_t maxcount;
	uint64_t reserved[2];
} nfsc_nfs3_page;

typedef struct nfsc_nfs3_entry {
	uint64_t fileid;
	uint64_t cookie;
	const char *name;
	nfsc_attrs attrs;
	nfsc_handle handle; /* of size 0 if it was left out */
} nfsc_nfs3_entry;

/* Is lent each entry, on the caller's thread. A negative errno value ends the call with it. */
typedef int nfsc_nfs3_entry_fn(void *context, const nfsc_nfs3_entry *entry);

typedef struct nfsc_nfs3_readdir_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	uint64_t verifier;
	uint32_t eof;
} nfsc_nfs3_readdir_reply;

typedef struct nfsc_nfs3_fsstat_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	nfsc_space space;
} nfsc_nfs3_fsstat_reply;

typedef struct nfsc_nfs3_fsinfo_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	nfsc_limits limits;
} nfsc_nfs3_fsinfo_reply;

typedef struct nfsc_nfs3_pathconf_reply {
	nfsc_nfs3_head head;
	nfsc_attrs attrs;
	nfsc_pathconf pathconf;
} nfsc_nfs3_pathconf_reply;

int nfsc_nfs3_null(nfsc *client, uint32_t flags, nfsc_nfs3_head *reply, nfsc_error *error);
int nfsc_nfs3_getattr(nfsc *client, const nfsc_handle *file, uint32_t flags,
                      nfsc_nfs3_attrs_reply *reply, nfsc_error *error);
int nfsc_nfs3_setattr(nfsc *client, const nfsc_handle *file, uint32_t flags,
                      const nfsc_change *change, nfsc_nfs3_change_reply *reply, nfsc_error *error);
int nfsc_nfs3_lookup(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                     nfsc_nfs3_lookup_reply *reply, nfsc_error *error);
int nfsc_nfs3_access(nfsc *client, const nfsc_handle *file, uint32_t flags, uint32_t rights,
                     nfsc_nfs3_access_reply *reply, nfsc_error *error);
int nfsc_nfs3_readlink(nfsc *client, const nfsc_handle *file, uint32_t flags,
                       nfsc_nfs3_readlink_reply *reply, nfsc_error *error);
/* READ and WRITE move at most 1 MiB. */
int nfsc_nfs3_read(nfsc *client, const nfsc_handle *file, uint32_t flags, void *buffer,
                   uint32_t count, uint64_t offset, nfsc_nfs3_read_reply *reply, nfsc_error *error);
int nfsc_nfs3_write(nfsc *client, const nfsc_handle *file, uint32_t flags, const void *buffer,
                    uint32_t count, uint64_t offset, uint32_t stability,
                    nfsc_nfs3_write_reply *reply, nfsc_error *error);
/* NFSC_NFS3_EXCLUSIVE sends `verifier`; the other two modes send `initial`, which may be NULL. */
int nfsc_nfs3_create(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                     uint32_t how, const nfsc_change *initial, uint64_t verifier,
                     nfsc_nfs3_create_reply *reply, nfsc_error *error);
int nfsc_nfs3_mkdir(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                    const nfsc_change *initial, nfsc_nfs3_create_reply *reply, nfsc_error *error);
int nfsc_nfs3_symlink(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                      const char *target, const nfsc_change *initial, nfsc_nfs3_create_reply *reply,
                      nfsc_error *error);
int nfsc_nfs3_mknod(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                    uint32_t type, uint32_t major, uint32_t minor, const nfsc_change *initial,
                    nfsc_nfs3_create_reply *reply, nfsc_error *error);
int nfsc_nfs3_remove(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                     nfsc_nfs3_change_reply *reply, nfsc_error *error);
int nfsc_nfs3_rmdir(nfsc *client, const nfsc_handle *dir, const char *name, uint32_t flags,
                    nfsc_nfs3_change_reply *reply, nfsc_error *error);
int nfsc_nfs3_rename(nfsc *client, const nfsc_handle *dir, const char *name,
                     const nfsc_handle *new_dir, const char *new_name, uint32_t flags,
                     nfsc_nfs3_rename_reply *reply, nfsc_error *error);
int nfsc_nfs3_link(nfsc *client, const nfsc_handle *file, const nfsc_handle *new_dir,
                   const char *new_name, uint32_t flags, nfsc_nfs3_link_reply *reply,
                   nfsc_error *error);
int nfsc_nfs3_readdir(nfsc *client, const nfsc_handle *dir, uint32_t flags,
                      const nfsc_nfs3_page *page, nfsc_nfs3_entry_fn *each, void *context,
                      nfsc_nfs3_readdir_reply *reply, nfsc_error *error);
int nfsc_nfs3_readdirplus(nfsc *client, const nfsc_handle *dir, uint32_t flags,
                          const nfsc_nfs3_page *page, nfsc_nfs3_entry_fn *each, void *context,
                          nfsc_nfs3_readdir_reply *reply, nfsc_error *error);
int nfsc_nfs3_fsstat(nfsc *client, const nfsc_handle *file, uint32_t flags,
                     nfsc_nfs3_fsstat_reply *reply, nfsc_error *error);
int nfsc_nfs3_fsinfo(nfsc *client, const nfsc_handle *file, uint32_t flags,
                     nfsc_nfs3_fsinfo_reply *reply, nfsc_error *error);
int nfsc_nfs3_pathconf(nfsc *client, const nfsc_handle *file, uint32_t flags,
                       nfsc_nfs3_pathconf_reply *reply, nfsc_error *error);
int nfsc_nfs3_commit(nfsc *client, const nfsc_handle *file, uint32_t flags, uint32_t count,
                     uint64_t offset, nfsc_nfs3_write_reply *reply, nfsc_error *error);

#ifdef __cplusplus
}
#endif

#endif
