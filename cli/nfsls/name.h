/* An item's name, as every format but JSON shows it. */
#ifndef CLI_NFSLS_NAME_H
#define CLI_NFSLS_NAME_H

#include "../common/item.h"

/* Widens the column of -i for an item that will be printed later. The `first` narrows it too. */
void name_measure(const struct item *item, bool first);
/* Prints what -i puts at the start of an entry, if it was given. */
void name_print_fileid(const struct item *item);
/* The columns that the fileid and the name take. */
size_t name_width(const struct item *item);
/* Prints its path or URL, in its colour, and the mark of -F. */
void name_print(const struct item *item);

#endif
