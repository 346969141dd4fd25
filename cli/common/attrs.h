/* Attributes, put into words. */
#ifndef CLI_COMMON_ATTRS_H
#define CLI_COMMON_ATTRS_H

#include "base/attrs.h"

enum { MODE_TEXT_SIZE = 11, OWNER_NAME_MAX = 256 };

/* As in JSON: "file", "directory" and so on. */
const char *type_name(const nfsc_attrs *attrs);
/* Such as "drwxr-xr-x". Returns `text`. */
const char *mode_text(char text[MODE_TEXT_SIZE], const nfsc_attrs *attrs);
/* By this machine's tables, or else the number. Each is lent until it is next called. */
const char *user_name(uint32_t uid);
const char *group_name(uint32_t gid);

#endif
