/* The part of access.h that is for NFSv4's ACLs, whose entries count in their order. */
#ifndef CLI_TREE_ACCESS4_H
#define CLI_TREE_ACCESS4_H

#include "access.h"

/* Whether they have the same type and flags, and are for the same principal. */
bool access4_entries_match(const nfsc_ace *a, const nfsc_ace *b);
/* The rights that the lowest three bits of a mode stand for. */
uint32_t access4_rights(uint32_t bits, bool is_directory);

void access4_set_mode(struct access *access, uint32_t mode);
uint32_t access4_without_acl(uint32_t mode, const nfsc_acl *acl);
void access4_change_group(struct access *access);
bool access4_depends_on_group(const nfsc_acl *acl);
struct inheritance access4_inheritance(const nfsc_acl *acl);

#endif
