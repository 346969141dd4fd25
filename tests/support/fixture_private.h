#ifndef TESTS_FIXTURE_PRIVATE_H
#define TESTS_FIXTURE_PRIVATE_H

#include "fixture.h"

/* Frees an allocation when the test ends. */
void *fixture_keep(void *allocation) __attribute__((returns_nonnull));
char *fixture_format(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A whole local file, with a NUL after it. */
char *fixture_load(const char *path, size_t *size);

/* Makes the test server's directory inside `work`, and returns it. */
const char *fixture_server_start(const char *work);
void fixture_server_stop(void);

#endif
