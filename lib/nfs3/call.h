/* Calls to the 22 procedures of NFSv3 and the two of NFSACL, with the types of their .x files. */
#ifndef NFS3_CALL_H
#define NFS3_CALL_H

#include "nfs3/server.h"
#include "xdr/nfs3_x.h"

enum nfs_procedure {
	NFS_NULL,
	NFS_GETATTR,
	NFS_SETATTR,
	NFS_LOOKUP,
	NFS_ACCESS,
	NFS_READLINK,
	NFS_READ,
	NFS_WRITE,
	NFS_CREATE,
	NFS_MKDIR,
	NFS_SYMLINK,
	NFS_MKNOD,
	NFS_REMOVE,
	NFS_RMDIR,
	NFS_RENAME,
	NFS_LINK,
	NFS_READDIR,
	NFS_READDIRPLUS,
	NFS_FSSTAT,
	NFS_FSINFO,
	NFS_PATHCONF,
	NFS_COMMIT,
	NFS_GETACL,
	NFS_SETACL
};

struct nfs_request {
	enum nfs_procedure procedure;
	const void *arguments;
	struct slice payload;
	size_t expected; /* the bytes of data or listing that were asked for */
	bool single_try, is_expendable;
	bool is_unobserved;  /* the server's observer is not told of it */
	struct event *event; /* raised when the call ends */
};

struct nfs_call {
	struct rpc_call rpc;
	struct proto_server *server;
	struct proto_export *export;
	enum nfs_procedure procedure;
	bool refused_here; /* by the option readonly; `rpc` is then unused */
	bool answered;
	bool is_observed, changes_data;
	nfsc_handle handle; /* the first of the arguments, if it is observed */
	int64_t started_at;
	uint32_t status;
	XDR rest; /* what follows the decoded result: a list, or a payload */
};

/* Never blocks and never fails; trouble shows in nfs_finish. Release every started call. */
void nfs_start(struct nfs_call *call, const struct proto_route *route,
               const struct nfs_request *request);
/* Sends a call again if it needs a reserved port. Returns whether nfs_finish would not block. */
bool nfs_advance(struct nfs_call *call);
/* For a call that is done: whether its status is NFS3_OK. */
bool nfs_has_succeeded(const struct nfs_call *call);
/*
 * Waits, and decodes the result, which may point into the call. After a failure status, only the
 * attributes that come with one are set. `result` may be NULL.
 */
int nfs_finish(struct nfs_call *call, void *result, nfsc_error *error);
void nfs_release(struct nfs_call *call);

/* nfs_start for a call on the heap. NULL without memory. */
struct nfs_call *nfs_call_new(const struct proto_route *route, const struct nfs_request *request);
/* Releases and frees `*call` if there is one, and leaves it NULL. */
void nfs_call_drop(struct nfs_call **call);

/* All in one, for a result that does not point into the call. `replayed` is only ever set. */
int nfs_run(const struct proto_route *route, enum nfs_procedure procedure, const void *arguments,
            void *result, bool *replayed, nfsc_error *error);

/* Finishes a READ of `asked` bytes. The payload is lent by the call. */
int nfs_finish_read(struct nfs_call *call, uint32_t asked, READ3resok *result,
                    struct slice *payload, nfsc_error *error);
/* After nfs_finish of a listing: 1 for its next entry, or 0 at the page's end, with `eof`. */
int nfs_next_entry(struct nfs_call *call, entryplus3 *entry, bool *eof, nfsc_error *error);

/* After nfs_finish of a listing: the next page's cookie, if there is one. Consumes nothing. */
bool nfs_peek_cookie(struct nfs_call *call, uint64_t *cookie);

/* Tells the observer what a finished call has shown. `result` is all zero if there is none. */
void nfs_report(const struct nfs_call *call, const void *result);

#endif
