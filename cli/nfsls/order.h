/* The order that the flags ask for. */
#ifndef CLI_NFSLS_ORDER_H
#define CLI_NFSLS_ORDER_H

#include "../common/item.h"

#include <stddef.h>

/* Negative, zero or positive, as for qsort. */
int order_compare(const struct item *a, const struct item *b);
void order_sort(struct item **items, size_t count);

#endif
