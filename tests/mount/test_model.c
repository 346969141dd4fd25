/* The library's model test, with each of its calls made as a system call on a mount. */
#include "system_calls.h"

#define KEEPS_REMOVED_FILES true
#include "../api/test_model.c" /* NOLINT(bugprone-suspicious-include) */
