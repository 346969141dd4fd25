/* Getting and setting attributes, in step with this server's own unfinished writes. */
#ifndef NAMES_ATTRS_H
#define NAMES_ATTRS_H

#include "names/resolve.h"

/* Fresh ones, with no further call if the look-up gave them. */
int place_attrs(nfsc *client, const struct place *place, nfsc_attrs *attrs, nfsc_error *error);
/*
 * Fails with EPERM, and no protocol, if the server accepts a mode or an owner and keeps another.
 * The type of `after` is 0 if the server did not say.
 */
int attrs_change(nfsc *client, const struct mount *mount, const nfsc_handle *handle,
                 const nfsc_change *change, nfsc_attrs *after, nfsc_error *error);

#endif
