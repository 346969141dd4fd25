/* Modes as chmod takes them: octal, or symbolic such as "u+rwX,go-w". */
#ifndef CLI_COMMON_MODE_H
#define CLI_COMMON_MODE_H

#include <stdbool.h>
#include <stdint.h>

/* A bad mode is a usage error. Returns `text`. */
const char *mode_check(const char *text);
/* What a mode that passed the check makes of `old`. */
uint32_t mode_apply(const char *text, uint32_t old, bool directory);

/*
 * The same for a list as rsync's --chmod takes it, such as "D755,Fgo-w": any item may be octal, and
 * one that begins with D is only for directories, with F only for the rest.
 */
const char *mode_list_check(const char *text);
uint32_t mode_list_apply(const char *text, uint32_t old, bool directory);

#endif
