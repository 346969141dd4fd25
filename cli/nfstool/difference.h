/* How two entries with the same path differ, for nfstool diff. Each difference sets status 6. */
#ifndef CLI_NFSTOOL_DIFFERENCE_H
#define CLI_NFSTOOL_DIFFERENCE_H

#include <nfsclient.h>

#include <stdbool.h>

void difference_use_json(void);
/* `a` and `b` are the two values, or both NULL. The empty path is the top. */
void difference_print(const char *path, const char *what, const char *a, const char *b);
/* `side` is 0 for A, 1 for B. */
void difference_print_only(const char *path, int side);
/* Prints each difference in the attributes. Times count to `time_step` nanoseconds. */
void difference_print_attrs(const char *path, const nfsc_attrs *a, const nfsc_attrs *b,
                            int64_t time_step);

#endif
