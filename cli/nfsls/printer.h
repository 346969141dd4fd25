/* Takes items as they are found, and prints them: at once where it can, or else sorted later. */
#ifndef CLI_NFSLS_PRINTER_H
#define CLI_NFSLS_PRINTER_H

#include "../common/item.h"

/* Whether a directory's items are printed as they come, so that they must come in order. */
bool printer_streams(void);
/* Prints the item now, or keeps a copy. */
void printer_add(const struct item *item);
/* Keeps a copy, whatever the order. */
void printer_keep(const struct item *item);
/* Sorts and prints what was kept, with the total that -l gives a directory if asked. */
void printer_flush(bool total);
/* Prints the title of a directory, after a blank line unless it comes first. */
void printer_heading(const char *title);

/* Counts a line that is printed by other means. */
void printer_count_line(void);
/* Whether there is no point in going on: --limit is reached, or the output has failed. */
bool printer_is_done(void);
bool printer_is_unused(void);

#endif
