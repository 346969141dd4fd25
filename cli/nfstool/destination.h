/* The last operand of mv and ln: the new name, or a directory to put the names into. */
#ifndef CLI_NFSTOOL_DESTINATION_H
#define CLI_NFSTOOL_DESTINATION_H

#include "../common/remote.h"

struct destination {
	const struct remote *remote;
	bool is_directory;
};

/* Parses the last operand. Too few, or too many for -T (`is_name`), are a usage error. */
struct destination destination_parse(int argc, char **argv, bool is_name);
/* Parses another operand. One on another server, or with other options, is a usage error. */
const struct remote *destination_parse_source(const struct destination *destination,
                                              const char *text);
/*
 * Finds out whether it is a directory, looking it up with `lookup_flags`. Reports and returns false
 * if that cannot be known, or if it is none and there are `several` sources.
 */
bool destination_examine(struct destination *destination, uint32_t lookup_flags, bool several);
/* The new name for `source`, which is a path. */
const struct remote *destination_for(const struct destination *destination, const char *source);
/* Reports a failure that may be due to either of two names, as "LOCATION -> PATH". */
void destination_report(const struct remote *remote, const char *path, const nfsc_error *error);

#endif
