/* How two entries with the same path differ, for nfstool diff. Each difference sets status 6. */
#ifndef CLI_NFSTOOL_DIFFERENCE_H
#define CLI_NFSTOOL_DIFFERENCE_H

#include "../tree/precision.h"

#include <stdbool.h>

void difference_use_json(void);
/* `a` and `b` are the two values, or both NULL. The empty path is the top. */
void difference_print(const char *path, const char *what, const char *a, const char *b);
/* `side` is 0 for A, 1 for B. */
void difference_print_only(const char *path, int side);
/* Prints each difference in the attributes. Each side's times count to its own precision. */
void difference_print_attrs(const char *path, const nfsc_attrs *a, const nfsc_attrs *b,
                            const struct precision precisions[2]);

#endif
