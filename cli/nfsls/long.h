/* The lines of -l. Their columns widen as they must, and stay wide. */
#ifndef CLI_NFSLS_LONG_H
#define CLI_NFSLS_LONG_H

#include "../common/item.h"

#include <stddef.h>

/* Sets the columns to fit these items. Before that, they have room for the usual values. */
void long_fit(struct item *const *items, size_t count);
/* Prints a line, without its end. */
void long_print(const struct item *item);
/* Prints the line with the space that the items use. */
void long_print_total(struct item *const *items, size_t count);

#endif
