/* The one table of connection options. */
#ifndef CONFIG_OPTION_TABLE_H
#define CONFIG_OPTION_TABLE_H

#include "config/options.h"

enum { OPTION_COUNT = 34 };

struct option_spec {
	const char *key;
	/* Whether the value is valid. It may keep a pointer to it. */
	bool (*read)(const char *value, void *field);
	size_t field;
	const char *expected;
};

/* In the order in which they are applied. */
extern const struct option_spec option_table[OPTION_COUNT];

/* NULL for an unknown key. Letter case does not matter. */
const struct option_spec *option_find(const char *key);
/* What to write in place of an unknown key. */
const char *option_advice(const char *key);
bool option_apply(const struct option_spec *spec, const char *value, struct settings *settings);
bool option_is_for_views(const struct option_spec *spec);
bool option_takes_bare_key(const struct option_spec *spec);

#endif
