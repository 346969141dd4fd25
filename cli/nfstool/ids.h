/* Users and groups as people type them: a name that this machine knows, or a number. */
#ifndef CLI_NFSTOOL_IDS_H
#define CLI_NFSTOOL_IDS_H

#include <stdint.h>

/* Anything else is a usage error. */
uint32_t ids_parse_user(const char *text);
uint32_t ids_parse_group(const char *text);

#endif
