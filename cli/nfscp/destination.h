/* The DEST operand, with its symlinks followed. */
#ifndef CLI_NFSCP_DESTINATION_H
#define CLI_NFSCP_DESTINATION_H

#include "../tree/operand.h"
#include "lineage.h"

struct destination {
	struct operand operand;
	struct tree *tree;
	bool stream;              /* standard output, another descriptor, a FIFO or a device */
	bool wants_folder;        /* its path ends with a slash */
	struct tree_item found;   /* of type 0 if it does not exist */
	struct tree_node *parent; /* with `name`, unless it is a folder or a stream */
	char *name;
	struct lineage lineage; /* if a folder is copied */
	int64_t time_step;      /* with --sync */
	bool as_root;
};

extern struct destination destination;

/* Does no I/O. */
void destination_parse(const char *text);
/* `for_tree` says that a folder will be copied. */
int destination_find(bool for_tree, nfsc_error *error);
bool destination_is_folder(void);
/* The folder that the sources go into: DEST itself, or its parent. */
struct tree_node *destination_holder(void);
void destination_free(void);

#endif
