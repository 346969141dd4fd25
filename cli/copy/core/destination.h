/* The DEST operand, with its symlinks followed. */
#ifndef CLI_COPY_CORE_DESTINATION_H
#define CLI_COPY_CORE_DESTINATION_H

#include "../../tree/operand.h"
#include "../../tree/precision.h"
#include "overlap.h"

#include <pthread.h>

struct destination {
	struct operand operand;
	struct tree *tree;
	bool stream;              /* standard output, another descriptor, a FIFO or a device */
	bool wants_directory;     /* its path ends with a slash */
	struct tree_item found;   /* of type 0 if it does not exist */
	struct tree_node *parent; /* with `name`, unless it is a directory or a stream */
	char *name;
	bool is_pretended; /* a dry run would make its path: `parent` is the nearest that exists */
	struct ancestry ancestry;   /* if a directory is copied */
	char *holder_path;          /* likewise */
	struct precision precision; /* with --sync */

	/* What experiments have shown; 0 until one has been made. */
	pthread_mutex_t experiment_lock;
	_Atomic int64_t time_step;
	_Atomic int64_t symlink_times;
};

/* Does no I/O. */
void destination_init(struct destination *dest, const struct operand *operand);
/* --mkpath: makes the directories above it, and with `itself` that too. Call this first. */
int destination_make_path(struct copier *copier, bool itself, nfsc_error *error);
/* `for_tree` says that a directory will be copied. */
int destination_find(struct copier *copier, bool for_tree, nfsc_error *error);
bool destination_is_directory(struct copier *copier);
/* The directory that the sources go into: DEST itself, or its parent. */
struct tree_node *destination_holder(struct copier *copier);
bool destination_is_in_group(struct copier *copier, uint32_t gid);

/* These make an experiment in `dir` the first time. In a dry run, they give 0. */
int64_t destination_time_step(struct copier *copier, struct tree_node *dir);
bool destination_keeps_symlink_times(struct copier *copier, struct tree_node *dir);

void destination_free(struct copier *copier);

#endif
