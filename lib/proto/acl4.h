/* The rules of NFSv4's ACLs (RFC 5661, section 6), whose entries count in their order. */
#ifndef PROTO_ACL4_H
#define PROTO_ACL4_H

#include <nfsclient.h>
#include <stdbool.h>

enum { ACL4_ENTRIES_MAX = 4096, ACE4_IDENTIFIER_GROUP = 0x40 };

/*
 * An empty ACL for free(), with room for its entries and for zeroed `names`. NULL
 * without memory.
 */
nfsc_acl *acl4_new(size_t capacity, size_t names_size, char **names);
/* A checked copy of a caller's ACL. It borrows the names. */
int acl4_copy(const nfsc_acl *acl, nfsc_acl **copy, nfsc_error *error);
/* Whether it gives everyone just what the mode does, and hands nothing down. */
bool acl4_restates_mode(const nfsc_acl *acl, uint32_t mode);
nfsc_acl *acl4_from_mode(uint32_t mode, bool is_directory);

#endif
