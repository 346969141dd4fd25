/*
 * An entry that changes its type is made under a partial name, and the old one goes only once the
 * new one is whole.
 */
#ifndef CLI_COPY_STAGE_H
#define CLI_COPY_STAGE_H

#include "directory.h"

struct stage {
	char name[PARTIAL_NAME_MAX];
	const char *final_name;
	bool is_whole; /* for an entry that is no directory */
	uint64_t bytes;
	struct directory *next;
};

/* Gives the task a partial name, which is free. */
int stage_begin(struct task *task, nfsc_error *error);
/* For an entry that is no directory: gives it the final name, or else removes it. */
int stage_end(struct task *task, bool publishes, nfsc_error *error);

/* Holds a directory that has a partial name. */
void stage_keep_directory(struct directory *dir);
/* Waits for the pool, and then names or removes each such directory. Says if there was any. */
bool stage_settle_directories(struct copier *copier);

#endif
