/* Changes the attributes of operands, and of the trees below them, many entries at once. */
#ifndef CLI_NFSTOOL_ALTER_H
#define CLI_NFSTOOL_ALTER_H

#include "../common/remote.h"

struct alteration {
	const char *verb; /* for action_tell */
	/* Fills in a zeroed change for an entry, or leaves it so. Runs on any thread. */
	void (*decide)(const void *context, const nfsc_attrs *attrs, nfsc_change *change);
	const void *context;
	/* In place of `decide`, for what is no nfsc_change. Runs on any thread. */
	int (*perform)(nfsc *client, nfsc_node *node, const nfsc_attrs *attrs, nfsc_error *error);
	uint32_t lookup_flags; /* for the operands; no symlink below them is followed */
	bool recursive;
};

/* Parses the remaining operands and alters them.  */
void alter_operands(const struct alteration *alteration, int argc, char **argv);

/* The attributes of a --reference, a location or a local path. A failure ends the program. */
nfsc_attrs alter_reference(const char *text);

#endif
