#include "folding.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* A key that is too coarse only costs a look-up, so this folds all that any system does. */
char *folding_key(const char *name)
{
	const utf8proc_option_t how = UTF8PROC_NULLTERM | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT |
	                              UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
	utf8proc_uint8_t *mapped = NULL;
	bool is_ascii = true;

	for (const char *next = name; *next; next++)
		is_ascii &= (unsigned char)*next < 0x80;
	if (!is_ascii &&
	    utf8proc_map((const utf8proc_uint8_t *)name, 0, &mapped, how) == UTF8PROC_ERROR_NOMEM)
		return NULL;

	char *key = mapped ? (char *)mapped : strdup(name);
	size_t length = key ? strlen(key) : 0;

	while (length > 0 && strchr(". ", key[length - 1]))
		key[--length] = '\0';
	for (size_t i = 0; i < length; i++)
		key[i] = (char)tolower((unsigned char)key[i]);
	return key;
}
