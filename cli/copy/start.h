/* Finds the SOURCE operands, decides by cp's rules where each goes, and starts its copy. */
#ifndef CLI_COPY_START_H
#define CLI_COPY_START_H

#include "core/task.h"

struct sources {
	struct source *items; /* of type 0 if it could not be found */
	size_t count;
	bool several; /* were named, even if not all were found */
	bool has_directory;
};

/* Finds the operands, and reports what fails. It fails itself only for a usage error. */
int sources_find(struct copier *copier, struct sources *sources, const struct operands *operands);
void sources_free(struct sources *sources);

bool source_is_directory(const struct source *source);

/* Finds DEST and starts all the copying; the pool may still be at it. False if nothing began. */
bool start_copying(struct copier *copier, struct sources *sources);

/* Starts a further pass over the one source of a mirror. */
void start_again(struct source *source);

#endif
