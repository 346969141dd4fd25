/* Between the types of nfs3.x and the public ones. */
#ifndef NFS3_CONVERT_H
#define NFS3_CONVERT_H

#include "proto/proto.h"
#include "xdr/nfs3_x.h"

#include <nfsclient/nfs3.h>

nfsc_time time_from_wire(nfstime3 time);
nfsc_attrs attrs_from_wire(const fattr3 *wire);
/* The type is 0 if they were left out, or if theirs is none that exists. */
nfsc_attrs attrs_from_optional(const post_op_attr *wire);
nfsc_nfs3_wcc wcc_from_wire(const wcc_data *wire);
nfsc_space space_from_wire(const FSSTAT3resok *wire);
nfsc_limits limits_from_wire(const FSINFO3resok *wire);
nfsc_pathconf pathconf_from_wire(const PATHCONF3resok *wire);

/* `change` may be NULL. A guard is refused unless there is a place for it. */
int change_to_wire(const nfsc_change *change, sattr3 *wire, sattrguard3 *guard, nfsc_error *error);
mknoddata3 device_to_wire(uint32_t type, uint32_t major, uint32_t minor, const sattr3 *attrs);
diropargs3 name_to_wire(struct proto_name where);
struct proto_file created_from_wire(const CREATE3resok *wire);
/* Copies a link's target, and refuses one that holds a NUL. */
int target_from_wire(nfspath3 wire, char target[XDR_PATH_MAX + 1], nfsc_error *error);

#endif
