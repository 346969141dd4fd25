/* ACLs in the text forms of acl(5) and nfs4_acl(5). */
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

/* NFSv4's types, flags and rights (RFC 5661, 6.2.1). */
enum { ACE4_ALLOW, ACE4_DENY };
enum { ACE4_INHERITS = 0x3, ACE4_INHERIT_ONLY = 0x8, ACE4_INHERITANCE = 0xf, ACE4_GROUP = 0x40 };
enum { ACE4_READ = 0x1, ACE4_WRITE = 0x6, ACE4_EXECUTE = 0x20, ACE4_DELETE_CHILD = 0x40 };

/* A letter of nfs4_acl(5). A table of them ends with a zero. */
struct ace4_letter {
	char letter;
	uint32_t bit;
};

extern const char ace4_types[];
extern const struct ace4_letter ace4_flags[], ace4_rights[];

/* Takes NULL. */
bool acl_is_nfs4(const nfsc_acl *acl);
/* "OWNER@", "GROUP@" or "EVERYONE@"; NULL for any other. */
const char *ace4_special_name(uint32_t who);
/* Such as "A:fd:alice@example.org:rx", for free(). NULL without memory. */
char *ace4_text(const nfsc_ace *entry, bool numeric);

#endif
