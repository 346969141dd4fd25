/* Percent-encoding, as lenient as people's typing needs. */
#ifndef BASE_PERCENT_H
#define BASE_PERCENT_H

#include <stdbool.h>

/* Takes the next byte of `*text`. A "%" that two hex digits do not follow stands for itself. */
char percent_next(const char **text, bool *was_encoded);
/* Decodes in place. False if that gives a NUL. */
bool percent_decode(char *text);
/* Encodes all but letters, digits and `plain`, and returns the end. Needs three bytes for one. */
char *percent_encode(char *out, const char *text, const char *plain);

#endif
