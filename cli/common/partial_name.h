/* The names that entries have until they are whole. Walks pass them by. */
#ifndef CLI_COMMON_PARTIAL_NAME_H
#define CLI_COMMON_PARTIAL_NAME_H

#include <nfsclient.h>

#include <stdbool.h>

#define PARTIAL_PREFIX ".nfscp-"
enum { PARTIAL_NAME_MAX = 40 };

/* Picks a name that nobody can guess. Where it can, it ends with the machine and the process. */
int partial_name_pick(char name[PARTIAL_NAME_MAX], nfsc_error *error);
/* Whether it is exactly a name that we pick, or one of the two that --resume keeps. */
bool is_partial_name(const char *name);
/* Whether a process of this machine picked it, and has ended. */
bool partial_name_is_abandoned(const char *name);
/* Whether a client's kernel gave this name to a file that was removed while it is open there. */
bool is_open_elsewhere(const char *name, const nfsc_attrs *attrs);

#endif
