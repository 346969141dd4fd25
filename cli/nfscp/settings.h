/* What the command line asks for. */
#ifndef CLI_NFSCP_SETTINGS_H
#define CLI_NFSCP_SETTINGS_H

#include "../copy/copier.h"

struct display {
	bool quiet;
	bool progress;
	bool json;
};

extern struct copy_settings settings;
extern struct display display;
/* The value of --target-directory, or NULL. */
extern char *target_directory;

/* Reads the flags; the operands are left from argv[optind] on. A bad flag ends the program. */
void settings_read(int argc, char **argv);
/*
 * Adds who we are in DEST, the directories beside it, and --files-from. A bad one ends
 * the program.
 */
void settings_complete(const struct operand *dest);
void settings_free(void);

#endif
