/*
 * The start and the end of every tool:
 *
 *	tool_start("nfsfoo");
 *	while ((flag = flags_next(argc, argv, &syntax)) != -1)
 *		...
 *	... parse every operand with remote.h, then work, and tell report.h what fails ...
 *	return tool_finish();
 */
#ifndef CLI_COMMON_TOOL_H
#define CLI_COMMON_TOOL_H

#include <stdint.h>

void tool_start(const char *name);
/* Closes standard output, frees what this directory's modules hold, and returns the exit status. */
int tool_finish(void);

/* The umask that the tool started with: the library sends modes as they are given. */
uint32_t tool_umask(void);

#endif
