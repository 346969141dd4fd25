/* Getting and setting attributes, in step with this server's own unfinished writes. */
#ifndef NAMES_ATTRS_H
#define NAMES_ATTRS_H

#include "names/resolve.h"

/* Fresh ones, with no further call if the look-up gave them. */
int place_attrs(nfsc *client, const struct place *place, nfsc_attrs *attrs, nfsc_error *error);
int node_getattr(nfsc *client, struct proto_export *mount, const nfsc_handle *handle,
                 nfsc_attrs *attrs, nfsc_error *error);
/* As change_apply, once the file's writes are stable. */
int attrs_change(nfsc *client, struct proto_export *mount, const nfsc_handle *handle, void *state,
                 const nfsc_change *change, nfsc_attrs *after, nfsc_error *error);

#endif
