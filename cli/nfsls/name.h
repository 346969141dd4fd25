/* An item's name, as every format but JSON shows it. */
#ifndef CLI_NFSLS_NAME_H
#define CLI_NFSLS_NAME_H

#include "../common/item.h"

/* Prints its path or URL, in its colour. */
void name_print(const struct item *item);

#endif
