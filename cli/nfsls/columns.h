/* Names in as many columns as the terminal holds. */
#ifndef CLI_NFSLS_COLUMNS_H
#define CLI_NFSLS_COLUMNS_H

#include "../common/item.h"

#include <stddef.h>

void columns_print(struct item *const *items, size_t count);

#endif
