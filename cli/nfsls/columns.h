/* Names in as many columns as the terminal holds. */
#ifndef NFSLS_COLUMNS_H
#define NFSLS_COLUMNS_H

#include "../common/item.h"

#include <stddef.h>

void columns_print(struct item *const *items, size_t count);

#endif
