/* The SOURCE operands. */
#ifndef CLI_NFSCP_SOURCES_H
#define CLI_NFSCP_SOURCES_H

#include "task.h"

struct sources {
	struct source *items; /* of type 0 if it could not be found */
	size_t count;
	bool several; /* were named, even if not all were found */
	bool has_folder;
};

/* Expands and finds the operands, and reports what fails. A usage error ends the program. */
void sources_find(struct sources *sources, const struct operands *operands);
void sources_free(struct sources *sources);

bool source_is_folder(const struct source *source);

#endif
