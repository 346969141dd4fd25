/* The lines of -l. Their columns widen as they must, and stay wide. */
#ifndef CLI_NFSLS_LONG_H
#define CLI_NFSLS_LONG_H

#include "../common/item.h"

/*
 * Widens the columns for an item that will be printed later. The `first` of a list narrows them
 * too; before that, they have room for the usual values.
 */
void long_measure(const struct item *item, bool first);
/* Prints a line, without its end. */
void long_print(const struct item *item);
/* Prints the line with the bytes that a directory's items use. */
void long_print_total(uint64_t used);

#endif
