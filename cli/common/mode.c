#include "mode.h"

#include "report.h"
#include "tool.h"

#include <stdlib.h>
#include <string.h>

enum { ALL_BITS = 07777, SET_ID = 06000, STICKY = 01000, EXECUTE = 0111 };

/* Steps over any of `letters`, and returns the union of their `bits`. */
static uint32_t take_letters(const char **text, const char *letters, const uint32_t *bits)
{
	uint32_t taken = 0;
	const char *letter;

	for (; **text && (letter = strchr(letters, **text)); ++*text)
		taken |= bits[letter - letters];
	return taken;
}

/* Steps over what follows an operator: some of "rwxXst", or one of "ugo" to copy from. */
static uint32_t take_permissions(const char **text, uint32_t mode, bool directory)
{
	static const char classes[] = "ogu";
	const uint32_t bits[] = {
		0444, 0222, EXECUTE, directory || (mode & EXECUTE) ? EXECUTE : 0, SET_ID, STICKY};
	const char *class = **text ? strchr(classes, **text) : NULL;

	if (!class)
		return take_letters(text, "rwxXst", bits);
	++*text;
	return (mode >> 3 * (class - classes) & 7) * EXECUTE;
}

static bool apply_clause(const char **text, uint32_t *mode, bool directory)
{
	static const uint32_t whose[] = {04700, 02070, 01007, ALL_BITS};
	uint32_t who = take_letters(text, "ugoa", whose);
	uint32_t settable = who ? who : ALL_BITS & ~tool_umask();
	uint32_t replaced = (who ? who : ALL_BITS) & ~(directory ? (uint32_t)SET_ID : 0);
	const char *start = *text;

	while (**text && strchr("+-=", **text)) {
		char operation = *(*text)++;
		uint32_t bits = take_permissions(text, *mode, directory) & settable;

		if (operation == '=')
			*mode &= ~replaced;
		*mode = operation == '-' ? *mode & ~bits : *mode | bits;
	}
	return *text > start;
}

/* As with GNU chmod, a directory loses its set-ID bits only to five digits, or to "-s". */
static bool apply(const char *text, uint32_t *mode, bool directory)
{
	size_t digits = strspn(text, "01234567");

	if (digits > 0) {
		unsigned long bits = strtoul(text, NULL, 8);

		*mode = (uint32_t)bits | (directory && digits < 5 ? *mode & SET_ID : 0);
		return !text[digits] && bits <= ALL_BITS;
	}
	while (apply_clause(&text, mode, directory))
		if (*text++ != ',')
			return !text[-1];
	return false;
}

const char *mode_check(const char *text)
{
	uint32_t mode = 0;

	if (!apply(text, &mode, false))
		report_usage("'%s' is not a mode such as 644 or u+x,go-w", text);
	return text;
}

uint32_t mode_apply(const char *text, uint32_t old, bool directory)
{
	apply(text, &old, directory);
	return old;
}

static bool apply_item(const char **text, uint32_t *mode, bool directory)
{
	char *end;

	if (strspn(*text, "01234567") == 0)
		return apply_clause(text, mode, directory);
	unsigned long bits = strtoul(*text, &end, 8);

	*text = end;
	*mode = (uint32_t)bits;
	return bits <= ALL_BITS;
}

static bool apply_list(const char *text, uint32_t *mode, bool directory)
{
	do {
		bool applies = *text != (directory ? 'F' : 'D');
		uint32_t changed = *mode;

		text += *text == 'D' || *text == 'F';
		if (!apply_item(&text, &changed, directory))
			return false;
		if (applies)
			*mode = changed;
	} while (*text++ == ',');
	return !text[-1];
}

const char *mode_list_check(const char *text)
{
	uint32_t mode = 0;

	if (!apply_list(text, &mode, false))
		report_usage("'%s' is not a list of modes such as D755,F644 or g+w,Fo-x", text);
	return text;
}

uint32_t mode_list_apply(const char *text, uint32_t old, bool directory)
{
	apply_list(text, &old, directory);
	return old;
}
