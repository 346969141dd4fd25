/* What the copier tells its caller, from any of its threads. */
#ifndef CLI_COPY_CORE_EVENTS_H
#define CLI_COPY_CORE_EVENTS_H

#include "../../tree/operand.h"

enum action {
	ACTION_CREATE,
	ACTION_UPDATE,
	ACTION_METADATA,
	ACTION_DELETE,
	ACTION_SKIP,
	ACTION_LINK, /* to the file in --link-dest */
	ACTION_BACKUP,
	ACTION_REMOVE_SOURCE,
	ACTION_NONE
};

struct copy_failure {
	const struct operand *operand; /* at fault; NULL if it is the process itself */
	const char *below;             /* the path below that operand */
	const char *path;              /* as for `done`, or NULL */
	const nfsc_error *error;       /* of kind USAGE if `is_misuse` */
	bool is_misuse; /* the operands do not fit the settings, and nothing was done */
};

struct copy_events {
	/* `path` is below DEST. DEST itself is "." if it is a directory, and else has its name. */
	void (*done)(void *context, const char *path, enum action action, uint64_t bytes);
	void (*failed)(void *context, const struct copy_failure *failure);
	/* A remark on DEST that is no failure. */
	void (*note)(void *context, const char *text);
	void *context;
};

/* Counters that the caller may read at any time. */
struct copy_progress {
	_Atomic uint64_t bytes_done, bytes_due, files_done, files_due;
	atomic_bool found_all; /* no more will be found, so the totals are final */
};

#endif
