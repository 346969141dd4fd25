/* Modes as chmod takes them: octal, or symbolic such as "u+rwX,go-w". */
#ifndef CLI_NFSTOOL_MODE_H
#define CLI_NFSTOOL_MODE_H

#include <stdbool.h>
#include <stdint.h>

/* A bad mode is a usage error. Returns `text`. */
const char *mode_check(const char *text);
/* What a mode that passed the check makes of `old`. */
uint32_t mode_apply(const char *text, uint32_t old, bool directory);

#endif
