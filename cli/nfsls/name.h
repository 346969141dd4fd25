/* An item's name, as every format but JSON shows it. */
#ifndef NFSLS_NAME_H
#define NFSLS_NAME_H

#include "../common/item.h"

/* Prints its path or URL, in its colour. */
void name_print(const struct item *item);

#endif
