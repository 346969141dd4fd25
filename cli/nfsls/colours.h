/* The colours of names: those of LS_COLORS, and otherwise those of GNU ls. */
#ifndef CLI_NFSLS_COLOURS_H
#define CLI_NFSLS_COLOURS_H

#include "../common/item.h"

/* Prints the escape sequence that begins an item's colour. False if it has none. */
bool colours_begin(const struct item *item);

#endif
