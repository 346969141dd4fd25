/* POSIX ACLs in the text forms of acl(5). */
#ifndef CLI_COMMON_ACL_TEXT_H
#define CLI_COMMON_ACL_TEXT_H

#include <nfsclient.h>

#include <stdbool.h>

/* Whether it says more than a mode does. Takes NULL. */
bool acl_is_extended(const nfsc_acl *acl);
/* "user::rw-,user:1000:r--,...", as setfacl takes it, for free(). NULL without memory. */
char *acl_short_text(const nfsc_acl *acl);

/* "user", "group", "mask" or "other". */
const char *acl_tag_text(uint32_t who);
/* Such as "r-x". */
const char *acl_rights_text(uint32_t rights);
/* Whether the entry is for a user or group that it names. */
bool ace_is_named(const nfsc_ace *entry);
/* Whether the mask limits the entry. */
bool ace_is_masked(const nfsc_ace *entry);

#endif
