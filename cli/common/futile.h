/* Filters that can choose nothing in any tree, which nobody means. */
#ifndef CLI_COMMON_FUTILE_H
#define CLI_COMMON_FUTILE_H

#include "rules.h"

/* Ends the program with a usage error if the rules are such. `last` has the last of each kind. */
void futile_refuse(const struct rule *rules, size_t count, const struct rule *const *last);

#endif
