/* The changes that setfacl makes to an ACL. */
#ifndef CLI_NFSTOOL_ACL_EDIT_H
#define CLI_NFSTOOL_ACL_EDIT_H

#include <nfsclient.h>

#include <stdbool.h>

/* A right beside read, write and execute: execute, for a directory or what anyone may execute. */
enum { RIGHT_EXECUTE_IF_ANY = 8 };

enum acl_action {
	ACL_PUT,
	ACL_REMOVE,
	ACL_CLEAR,     /* every entry */
	ACL_KEEP_BASE, /* only what a mode can say */
};

/* The entry's flags say whether the step is for the access ACL or the default one. */
struct acl_step {
	enum acl_action action;
	nfsc_ace entry;
};

/* free() the steps. */
struct acl_edit {
	struct acl_step *steps;
	size_t count;
	uint32_t model; /* of the entries that were given; 0 without any */
	enum { MASK_UNLESS_GIVEN, MASK_ALWAYS, MASK_NEVER } recalculate;
	bool files_skip_defaults; /* otherwise a default ACL for a file is a failure */
};

void acl_edit_add(struct acl_edit *edit, enum acl_action action, nfsc_ace entry);
/* Fills in `edited`, whose entries are for free() also after a failure. */
int acl_edit_apply(const struct acl_edit *edit, const nfsc_acl *old, bool is_directory,
                   nfsc_acl *edited, nfsc_error *error);
/* Whether they have the same entries, in any order. */
bool acl_same_entries(const nfsc_acl *a, const nfsc_acl *b);

#endif
