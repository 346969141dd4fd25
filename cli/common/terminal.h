/* What a terminal can show. */
#ifndef CLI_COMMON_TERMINAL_H
#define CLI_COMMON_TERMINAL_H

#include <stdbool.h>
#include <stddef.h>

/* Whether `fd` is a terminal that takes escape sequences. */
bool terminal_is_capable(int fd);
/* In columns; 80 if it is not known. */
size_t terminal_width(int fd);
/* `text` as nfsc_escape has it, for free(). A failure ends the program. */
char *terminal_escape(const char *text);

/* The columns that `text` takes once it is escaped. Not for several threads. */
size_t terminal_text_width(const char *text);

#endif
