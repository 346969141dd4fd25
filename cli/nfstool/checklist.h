/* A list of digests, as sha256sum and its like write it: "HEX  NAME" or "ALGO (NAME) = HEX". */
#ifndef CLI_NFSTOOL_CHECKLIST_H
#define CLI_NFSTOOL_CHECKLIST_H

#include "../tree/digest.h"

#include <stdbool.h>

struct checked_line {
	const struct algorithm *algorithm;
	const char *hex;
	const char *name;
};

/* Takes `line` apart in place. `algorithm` is for a line that names none. False if it is bad. */
bool checklist_parse(char *line, const struct algorithm *algorithm, struct checked_line *parsed);
/* Prints a line, with a backslash first if `name` needs escapes. */
void checklist_print(const char *before, const char *name, const char *after);

#endif
