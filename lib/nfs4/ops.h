/* NFSv4.1 and 4.2 as a back end. The entries have the contracts of proto/proto.h. */
#ifndef NFS4_OPS_H
#define NFS4_OPS_H

#include "proto/proto.h"

extern const struct proto_ops nfs4_ops;

/* lookup.c */
int nfs4_lookup(const struct proto_route *route, const nfsc_handle *directory,
                const struct component *names, size_t *count, struct proto_file *found,
                nfsc_error *error);
int nfs4_parent(const struct proto_route *route, const nfsc_handle *directory,
                struct proto_file *found, nfsc_error *error);

/* change.c */
int nfs4_check_change(const nfsc_change *change, nfsc_error *error);
int nfs4_setattr(const struct proto_route *route, const nfsc_handle *handle, void *state,
                 const nfsc_change *change, nfsc_attrs *after, bool *replayed, nfsc_error *error);
int nfs4_make(const struct proto_route *route, struct proto_name where,
              const struct proto_model *model, struct proto_file *made, bool *replayed,
              nfsc_error *error);
int nfs4_link(const struct proto_route *route, const nfsc_handle *handle, struct proto_name where,
              nfsc_attrs *after, bool *replayed, nfsc_error *error);
int nfs4_remove(const struct proto_route *route, struct proto_name where,
                const struct proto_file *file, bool *replayed, nfsc_error *error);
int nfs4_rename(const struct proto_route *route, struct proto_name from, struct proto_name to,
                bool *replayed, nfsc_error *error);

/* open.c */
int nfs4_open(const struct proto_route *route, const struct proto_open *request,
              struct proto_file *file, void **state, bool *replayed, nfsc_error *error);
int nfs4_access(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
                nfsc_attrs *attrs, nfsc_error *error);

/* transfer.c */
struct proto_call *nfs4_start_read(const struct proto_route *route, const struct proto_io *io);
struct proto_call *nfs4_start_write(const struct proto_route *route, const struct proto_io *io);
struct proto_call *nfs4_start_commit(const struct proto_route *route, const struct proto_io *io);
struct proto_call *nfs4_start_list(const struct proto_route *route, const struct proto_list *list);
enum proto_state nfs4_advance(struct proto_call *call);
int nfs4_finish_io(struct proto_call *call, struct proto_io_result *result, nfsc_error *error);
int nfs4_finish_list(struct proto_call *call, struct proto_page *page, nfsc_error *error);
int nfs4_next_entry(struct proto_call *call, struct proto_entry *entry, nfsc_error *error);
void nfs4_release_transfer(struct proto_call *call);

/* locks.c */
int nfs4_lock(const struct proto_route *route, void *opaque, const struct proto_lock *lock,
              nfsc_error *error);
int nfs4_test_lock(const struct proto_route *route, void *opaque, struct proto_lock *lock,
                   nfsc_error *error);
int nfs4_check_locks(const struct proto_route *route, void *opaque, nfsc_error *error);

/* acl.c */
int nfs4_get_acl(const struct proto_route *route, const struct proto_file *file, nfsc_acl **acl,
                 nfsc_attrs *after, nfsc_error *error);
int nfs4_set_acl(const struct proto_route *route, const struct proto_file *file,
                 const nfsc_acl *acl, nfsc_attrs *after, nfsc_error *error);
/* Decodes the value of the acl attribute, with no ids yet. The result is for free(). */
int nfs4_decode_acl(const void *bytes, size_t size, nfsc_acl **acl, nfsc_error *error);

/* xattr.c */
int nfs4_get_xattr(const struct proto_route *route, const nfsc_handle *handle, const char *name,
                   struct proto_bytes *value, nfsc_error *error);
int nfs4_list_xattrs(const struct proto_route *route, const nfsc_handle *handle,
                     struct proto_bytes *names, nfsc_error *error);
int nfs4_set_xattr(const struct proto_route *route, const nfsc_handle *handle,
                   const struct proto_xattr *xattr, nfsc_error *error);
int nfs4_remove_xattr(const struct proto_route *route, const nfsc_handle *handle, const char *name,
                      nfsc_error *error);

/* extents.c */
int nfs4_seek(const struct proto_route *route, struct proto_position from, enum proto_content what,
              uint64_t *found, nfsc_error *error);
int nfs4_allocate(const struct proto_route *route, struct proto_position start, uint64_t length,
                  enum proto_content what, nfsc_error *error);
int nfs4_copy(const struct proto_route *route, struct proto_position from, struct proto_position to,
              uint64_t length, uint64_t *copied, nfsc_error *error);

#endif
