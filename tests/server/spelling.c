/* File systems that take several spellings for one name. */
#include "server.h"

#include <ctype.h>
#include <dirent.h>
#include <stdio.h>
#include <string.h>

static const struct {
	const char *composed, *decomposed;
} letters[] = {
	{"\u00e9", "e\u0301"}, {"\u00c9", "E\u0301"}, {"\u00e8", "e\u0300"}, {"\u00e4", "a\u0308"},
	{"\u00f6", "o\u0308"}, {"\u00fc", "u\u0308"}, {"\u00f1", "n\u0303"}, {"\u00e5", "a\u030a"},
};

/* Appends the first letter in its folded form, and returns how many bytes it had. */
static size_t put_letter(struct buffer *out, const struct plan *plan, const char *name)
{
	for (size_t i = 0; plan_is(plan, DO_FOLD, "unicode") && i < COUNT(letters); i++) {
		size_t size = strlen(letters[i].composed);
		if (strncmp(name, letters[i].composed, size) == 0) {
			put_bytes(out, letters[i].decomposed, strlen(letters[i].decomposed));
			return size;
		}
	}
	put_bytes(out, name, 1);
	return 1;
}

static const char *fold(struct buffer *out, const struct plan *plan, const char *name)
{
	out->size = 0;
	while (*name)
		name += put_letter(out, plan, name);
	for (size_t i = 0; plan_is(plan, DO_FOLD, "case") && i < out->size; i++)
		out->bytes[i] = (uint8_t)tolower(out->bytes[i]);
	put_zeros(out, 1);
	return (const char *)out->bytes;
}

void respell(const struct call *call, const struct object *directory, char name[TEXT_MAX + 1])
{
	static struct buffer given, stored;
	const struct plan *plan = &call->plan;
	name[smaller(TEXT_MAX, plan_number(plan, DO_NAME_MAX, TEXT_MAX))] = '\0';
	DIR *stream = plan_has(plan, DO_FOLD) ? opendir(node_path(directory->node)) : NULL;
	if (!stream)
		return;
	const char *wanted = fold(&given, plan, name);
	for (const struct dirent *entry; (entry = readdir(stream));)
		if (strcmp(wanted, fold(&stored, plan, entry->d_name)) == 0)
			snprintf(name, TEXT_MAX + 1, "%s", entry->d_name);
	closedir(stream);
}

void respell_arguments(struct call *call)
{
	const char *arguments = call->procedure->arguments;
	char asked[sizeof call->other_name];
	if (strstr(arguments, "hn"))
		respell(call, &call->object, call->name);
	if (strstr(arguments, "Hn"))
		respell(call, &call->other, call->name);
	if (!strstr(arguments, "HN"))
		return;
	memcpy(asked, call->other_name, sizeof asked);
	respell(call, &call->other, call->other_name);
	/* A rename to another spelling of the same name changes the spelling. */
	if (call->object.node == call->other.node && strcmp(call->name, call->other_name) == 0 &&
	    !plan_has(&call->plan, DO_NAME_MAX))
		memcpy(call->other_name, asked, sizeof asked);
}
