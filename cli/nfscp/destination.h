/* The DEST operand, with its symlinks followed. */
#ifndef CLI_NFSCP_DESTINATION_H
#define CLI_NFSCP_DESTINATION_H

#include "../tree/operand.h"
#include "../tree/precision.h"
#include "overlap.h"

struct destination {
	struct operand operand;
	struct tree *tree;
	bool stream;              /* standard output, another descriptor, a FIFO or a device */
	bool wants_folder;        /* its path ends with a slash */
	struct tree_item found;   /* of type 0 if it does not exist */
	struct tree_node *parent; /* with `name`, unless it is a folder or a stream */
	char *name;
	struct lineage lineage;     /* if a folder is copied */
	char *holder_path;          /* likewise */
	struct precision precision; /* with --sync */
	uint32_t uid;               /* as which we act there */
};

extern struct destination destination;

/* Does no I/O. */
void destination_parse(const char *text);
/* `for_tree` says that a folder will be copied. */
int destination_find(bool for_tree, nfsc_error *error);
bool destination_is_folder(void);
/* The folder that the sources go into: DEST itself, or its parent. */
struct tree_node *destination_holder(void);
bool destination_is_in_group(uint32_t gid);

/* These make an experiment in `directory` the first time. In a dry run, they give 0. */
int64_t destination_time_step(struct tree_node *directory);
bool destination_keeps_symlink_times(struct tree_node *directory);
/* What destination_time_step has found, or 0. */
int64_t destination_known_time_step(void);

void destination_free(void);

#endif
