/* The rules of POSIX ACLs. Every ACL that is given out is sorted, and for free(). */
#ifndef PROTO_ACL_H
#define PROTO_ACL_H

#include <nfsclient.h>
#include <stdbool.h>

enum { ACL_BASE_ENTRIES = 3, ACL_ENTRIES_MAX = 1024, ACL_ALL_RIGHTS = 7 };

/* The access entries or the default ones, of a sorted ACL. */
struct acl_part {
	nfsc_ace *entries;
	uint32_t count;
};

/* An empty ACL, with room for its entries in the same allocation. NULL without memory. */
nfsc_acl *acl_new(size_t capacity);
/* A checked copy of a caller's ACL. */
int acl_copy(const nfsc_acl *acl, nfsc_acl **copy, nfsc_error *error);
void acl_sort(nfsc_ace *entries, size_t count);
struct acl_part acl_part_of(const nfsc_acl *acl, uint32_t flags);
nfsc_ace *acl_find(struct acl_part part, uint32_t who);
/* What is wrong with a part that has entries, or NULL. */
const char *acl_flaw_of(struct acl_part part);
bool acl_is_named(uint32_t who);
/* Gives `*acl`, which is NULL or lacks access entries, the three that a mode stands for. */
int acl_add_mode(nfsc_acl **acl, uint32_t mode, nfsc_error *error);
bool acl_has_access(const nfsc_acl *acl);
bool acl_has_default(const nfsc_acl *acl);
/* The nine permission bits of a file that has this ACL. */
uint32_t acl_mode(const nfsc_acl *acl);

#endif
