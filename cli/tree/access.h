/* Who may use a file, by its mode and its ACL, and how to change that so that nobody gains. */
#ifndef CLI_TREE_ACCESS_H
#define CLI_TREE_ACCESS_H

#include "identity.h"

struct access {
	uint32_t mode;
	nfsc_acl *acl; /* its own; NULL if the mode says all */
};

/* Gives NULL for an ACL that only restates the mode, and where there are none. */
int access_read_acl(struct place place, nfsc_acl **acl, nfsc_error *error);
bool access_acls_equal(const nfsc_acl *a, const nfsc_acl *b);
/* Takes a copy of `acl`, which may be NULL. Returns 0 or -ENOMEM. */
int access_init(struct access *access, uint32_t mode, const nfsc_acl *acl, nfsc_error *error);
/* The ACL to set. One that only restates the mode is made in `room` and `entries`. */
const nfsc_acl *access_as_acl(const struct access *access, nfsc_acl *room, nfsc_ace entries[3]);

/*
 * Makes the mode of an entry that has just been given this NFSv4 ACL as near to `access` as the ACL
 * allows. `has` is the entry's mode; afterwards both modes are the one that results.
 */
int access_settle_mode(struct place place, struct access *access, uint32_t *has, nfsc_error *error);

/* As chmod does. */
void access_set_mode(struct access *access, uint32_t mode);
/* The widest mode that lets nobody do more than `mode` and `acl` did. */
uint32_t access_without_acl(uint32_t mode, const nfsc_acl *acl);
void access_drop_acl(struct access *access);
/* Narrows it for a file that will belong to another group. */
void access_change_group(struct access *access);
/* Whether anyone's rights depend on which group owns the file. */
bool access_depends_on_group(const struct access *access);

/* What a directory does to the entries that are made in it. */
struct inheritance {
	bool has_acl;   /* they get its default ACL */
	uint32_t umask; /* the bits that this ACL, or else the process's umask, takes away */
};

int access_read_inheritance(struct place directory, struct inheritance *inheritance,
                            nfsc_error *error);

/* The umask for a new name at an absolute path, by the nearest directory above it that exists. */
int access_umask_at(struct tree *tree, const char *path, uint32_t *umask, nfsc_error *error);

#endif
