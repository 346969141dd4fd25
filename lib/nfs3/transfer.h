/* NFSv3's entries for the calls that are kept in flight. Their contracts are in proto/proto.h. */
#ifndef NFS3_TRANSFER_H
#define NFS3_TRANSFER_H

#include "proto/transfer.h"

struct proto_call *nfs3_start_read(const struct proto_route *route, const struct proto_io *io);
struct proto_call *nfs3_start_write(const struct proto_route *route, const struct proto_io *io);
struct proto_call *nfs3_start_commit(const struct proto_route *route, const struct proto_io *io);
struct proto_call *nfs3_start_list(const struct proto_route *route, const struct proto_list *list);
enum proto_state nfs3_advance(struct proto_call *call);
int nfs3_finish_io(struct proto_call *call, struct proto_io_result *result, nfsc_error *error);
int nfs3_finish_list(struct proto_call *call, struct proto_page *page, nfsc_error *error);
int nfs3_next_entry(struct proto_call *call, struct proto_entry *entry, nfsc_error *error);
void nfs3_release(struct proto_call *call);

#endif
