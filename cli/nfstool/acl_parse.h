/* Reads ACL entries as setfacl takes them. A bad one is a usage error. */
#ifndef CLI_NFSTOOL_ACL_PARSE_H
#define CLI_NFSTOOL_ACL_PARSE_H

#include "acl_edit.h"

/*
 * Each adds a step for every entry. `action` is ACL_PUT, or ACL_REMOVE for entries
 * without rights.
 */
void acl_parse_text(struct acl_edit *edit, enum acl_action action, const char *text);
/* "-" is standard input, and "#" starts a comment. */
void acl_parse_file(struct acl_edit *edit, enum acl_action action, const char *file);

#endif
