/* The changes that setfacl makes to an NFSv4 ACL. */
#ifndef CLI_NFSTOOL_ACL4_EDIT_H
#define CLI_NFSTOOL_ACL4_EDIT_H

#include "acl_edit.h"

/* Edits `old`, the ACL of `node`, and sets the result. Either it or the edit is NFSv4's. */
int acl4_edit_change(const struct acl_edit *edit, const nfsc_acl *old, nfsc *client,
                     nfsc_node *node, const nfsc_attrs *attrs, nfsc_error *error);

#endif
