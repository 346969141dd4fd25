#include "colours.h"

#include "../common/memory.h"
#include "base/macros.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { SET_UID = 04000, SET_GID = 02000, STICKY = 01000, EXECUTE = 0111, OTHERS_WRITE = 02 };

static const char defaults[] = "di=01;34:ln=01;36:pi=33:so=01;35:bd=01;33:cd=01;33:ex=01;32";

/* One KEY=CODES of dircolors(1). Its texts are lent, and have no NULs at their ends. */
struct colour {
	const char *key, *codes;
	size_t key_length, codes_length;
};

struct palette {
	struct colour *colours;
	size_t count;
};

static struct palette types, suffixes;

static void add_all(const char *list)
{
	for (; list && *(list += strspn(list, ":")); list += strcspn(list, ":")) {
		struct palette *palette = *list == '*' ? &suffixes : &types;
		struct colour colour = {.key = list + (*list == '*')};

		colour.key_length = strcspn(colour.key, "=:");
		if (colour.key[colour.key_length] != '=')
			continue;
		colour.codes = colour.key + colour.key_length + 1;
		/*
		 * Other values, such as "target", give no colour. Nor does one that is
		 * only zeros.
		 */
		if (strspn(colour.codes, "0123456789;") == strcspn(colour.codes, ":") &&
		    strspn(colour.codes, "0") != strcspn(colour.codes, ":"))
			colour.codes_length = strcspn(colour.codes, ":");
		palette->colours = must_grow(palette->colours, palette->count, sizeof colour);
		palette->colours[palette->count++] = colour;
	}
}

/* The last one that has this key, if it gives a colour; else NULL. */
static const struct colour *of_key(const char *key)
{
	for (size_t i = types.count; i-- > 0;) {
		const struct colour *colour = &types.colours[i];

		if (colour->key_length == strlen(key) &&
		    strncmp(colour->key, key, colour->key_length) == 0)
			return colour->codes_length > 0 ? colour : NULL;
	}
	return NULL;
}

/* One in the name's own letter case wins over the others. */
static const struct colour *of_suffix(const char *name)
{
	const char *end = name + strlen(name);
	const struct colour *found = NULL;

	for (size_t i = suffixes.count; i-- > 0;) {
		const struct colour *colour = &suffixes.colours[i];
		size_t length = colour->key_length;

		if (length > (size_t)(end - name) || (found && found->key_length != length) ||
		    strncasecmp(end - length, colour->key, length) != 0)
			continue;
		if (strncmp(end - length, colour->key, length) == 0)
			return colour;
		if (!found)
			found = colour;
	}
	return found;
}

static const struct colour *of_item(const struct item *item)
{
	/* The first that fits and has a colour counts. */
	static const struct {
		const char *key;
		uint32_t type;
		uint32_t all_of, any_of; /* bits of the mode */
	} kinds[] = {
		{.key = "su", .type = NFSC_TYPE_FILE, .all_of = SET_UID},
		{.key = "sg", .type = NFSC_TYPE_FILE, .all_of = SET_GID},
		{.key = "ex", .type = NFSC_TYPE_FILE, .any_of = EXECUTE},
		{.key = "tw", .type = NFSC_TYPE_DIRECTORY, .all_of = STICKY | OTHERS_WRITE},
		{.key = "ow", .type = NFSC_TYPE_DIRECTORY, .all_of = OTHERS_WRITE},
		{.key = "st", .type = NFSC_TYPE_DIRECTORY, .all_of = STICKY},
		{.key = "di", .type = NFSC_TYPE_DIRECTORY},
		{.key = "ln", .type = NFSC_TYPE_SYMLINK},
		{.key = "pi", .type = NFSC_TYPE_FIFO},
		{.key = "so", .type = NFSC_TYPE_SOCKET},
		{.key = "bd", .type = NFSC_TYPE_BLOCK},
		{.key = "cd", .type = NFSC_TYPE_CHAR},
	};
	uint32_t mode = item->attrs.mode;
	const struct colour *colour = NULL;

	for (size_t i = 0; !colour && i < COUNT_OF(kinds); i++)
		if (kinds[i].type == item->attrs.type &&
		    (mode & kinds[i].all_of) == kinds[i].all_of &&
		    (!kinds[i].any_of || (mode & kinds[i].any_of)))
			colour = of_key(kinds[i].key);
	if (colour || item->attrs.type != NFSC_TYPE_FILE)
		return colour;
	colour = of_suffix(item->path);
	return colour ? colour : of_key("fi");
}

bool colours_begin(const struct item *item)
{
	if (types.count == 0) {
		add_all(defaults);
		add_all(getenv("LS_COLORS"));
	}
	const struct colour *colour = of_item(item);

	if (!colour || colour->codes_length == 0)
		return false;
	printf("\033[%.*sm", (int)colour->codes_length, colour->codes);
	return true;
}
