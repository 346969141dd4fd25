/* Standard output, checked. Print with stdio, and ask output_ok after each record. */
#ifndef CLI_COMMON_OUTPUT_H
#define CLI_COMMON_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

/* For tool_start and tool_finish. */
void output_open(void);
void output_close(void);
/* Keeps a line whole where several threads print, and wipes a line of progress first. */
void output_lock(void);
void output_unlock(void);

bool output_is_terminal(void);
/* False once a write has failed, which is reported once: stop printing then. */
bool output_ok(void);
/* Writes past stdio's buffer, which must be empty. Returns output_ok(). */
bool output_write(const void *bytes, size_t size);
/* Prints a name: escaped on a terminal, and otherwise byte for byte. */
void output_text(const char *text);

#endif
