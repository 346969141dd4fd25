/* Users and groups as people type them: a name that this machine knows, or a number. */
#ifndef CLI_COMMON_IDS_H
#define CLI_COMMON_IDS_H

#include <nfsclient.h>

/* Anything else is a usage error. */
uint32_t ids_parse_user(const char *text);
uint32_t ids_parse_group(const char *text);

/* "[OWNER][:[GROUP]]" as chown takes it: sets NFSC_SET_UID, NFSC_SET_GID or both. */
nfsc_change ids_parse_owner(const char *text);

#endif
