#include "acl_parse.h"

#include "../common/acl_text.h"
#include "../common/ids.h"
#include "../common/list.h"
#include "../common/memory.h"
#include "../common/report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *trim(char *text)
{
	size_t length = strlen(text);

	while (length > 0 && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text + strspn(text, " \t");
}

/* Empty past the last one. */
static char *next_field(char **rest)
{
	char *field = *rest;
	char *end = field + strcspn(field, ":");

	*rest = end + (*end != '\0');
	*end = '\0';
	return trim(field);
}

static bool is_word(const char *field, const char *word)
{
	return strcasecmp(field, word) == 0 ||
	       (tolower((unsigned char)*field) == *word && !field[1]);
}

/* Undoes the escapes with which getfacl writes a name. */
static char *unquote(char *name)
{
	char *to = name;

	for (const char *from = name; *from; from++) {
		if (*from == '\\' && strspn(from + 1, "01234567") >= 3) {
			*to++ = (char)strtol((char[]){from[1], from[2], from[3], '\0'}, NULL, 8);
			from += 3;
		} else {
			from += from[0] == '\\' && from[1] == '\\';
			*to++ = *from;
		}
	}
	*to = '\0';
	return name;
}

static uint32_t parse_rights(const char *text, const char *whole)
{
	static const char letters[] = "xwrX"; /* by their bits */
	const char *digit = text + strspn(text, "0");
	uint32_t rights = 0;

	if (!*text)
		report_usage("'%s' lacks its rights, such as rw, or - for none", whole);
	if (!*digit || (*digit >= '1' && *digit <= '7' && !digit[1]))
		return *digit ? (uint32_t)(*digit - '0') : 0;
	for (; *text; text++) {
		const char *letter = strchr(letters, *text);

		if (letter)
			rights |= 1U << (letter - letters);
		else if (*text != '-')
			report_usage("'%s': rights are r, w, x, X and -, or one octal digit",
			             whole);
	}
	return rights;
}

/* Reads whom an entry is for, and leaves `*rest` at its rights. */
static nfsc_ace parse_subject(char **rest)
{
	nfsc_ace entry = {0};
	char *tag = next_field(rest);

	if (is_word(tag, "default")) {
		entry.flags = NFSC_ACE_DEFAULT;
		tag = next_field(rest);
	}
	if (is_word(tag, "mask") || is_word(tag, "other")) {
		entry.who = is_word(tag, "mask") ? NFSC_ACE_MASK : NFSC_ACE_OTHER;
		*rest = trim(*rest);
		*rest += **rest == ':';
	} else if (is_word(tag, "group")) {
		char *name = unquote(next_field(rest));

		entry.who = *name ? NFSC_ACE_GROUP : NFSC_ACE_OWNING_GROUP;
		entry.id = *name ? ids_parse_group(name) : 0;
	} else {
		/* The word "user" may be left out. */
		char *name = unquote(is_word(tag, "user") ? next_field(rest) : tag);

		entry.who = *name ? NFSC_ACE_USER : NFSC_ACE_OWNER;
		entry.id = *name ? ids_parse_user(name) : 0;
	}
	return entry;
}

/* False if a letter is not in the table. */
static bool parse_letters(const char *text, size_t length, const struct ace4_letter *table,
                          uint32_t *bits)
{
	for (size_t i = 0; i < length; i++) {
		const struct ace4_letter *known = table;

		while (known->letter && known->letter != text[i])
			known++;
		if (!known->letter)
			return false;
		*bits |= known->bit;
	}
	return true;
}

/* Whether it begins as "A:fd:name" does. Then `entry` has the type and the flags. */
static bool parse_nfs4_start(const char *text, nfsc_ace *entry)
{
	const char *type = strchr(ace4_types, text[0]);
	const char *end = type && text[1] == ':' ? strchr(text + 2, ':') : NULL;

	if (!end || !end[1] || end[1] == ':' || (text[0] == 'U' && !strchr(end + 1, ':')))
		return false;
	entry->type = (uint32_t)(type - ace4_types);
	return parse_letters(text + 2, (size_t)(end - text - 2), ace4_flags, &entry->flags);
}

/* The entry's name is for free(). */
static void parse_nfs4_rest(char *rest, const char *whole, enum acl_action action, nfsc_ace *entry)
{
	next_field(&rest);
	next_field(&rest);

	char *name = unquote(next_field(&rest));

	if (!parse_letters(rest, strlen(rest), ace4_rights, &entry->rights) ||
	    (action == ACL_PUT && !*rest))
		report_usage("'%s': an NFSv4 entry ends with rights among rwaDdxtTnNcCoy", whole);
	for (entry->who = NFSC_ACE_OWNER; entry->who <= NFSC_ACE_OTHER; entry->who++)
		if (ace4_special_name(entry->who) &&
		    strcasecmp(name, ace4_special_name(entry->who)) == 0)
			return;
	entry->who = entry->flags & ACE4_GROUP ? NFSC_ACE_GROUP : NFSC_ACE_USER;
	entry->id = NFSC_ID_UNKNOWN;
	if (strchr(name, '@'))
		entry->name = must(strdup(name));
	else
		entry->id =
			entry->who == NFSC_ACE_GROUP ? ids_parse_group(name) : ids_parse_user(name);
}

static void parse_entry(struct acl_edit *edit, enum acl_action action, const char *text)
{
	/* Static, so that it is no leak if a bad entry ends the program. */
	static char *volatile fields;
	char *rest = fields = must(strdup(text));
	nfsc_ace entry = {0};
	uint32_t model = parse_nfs4_start(text, &entry) ? NFSC_ACL_NFS4 : NFSC_ACL_POSIX;

	if (edit->model && edit->model != model)
		report_usage("'%s': POSIX entries and NFSv4 entries cannot be mixed", text);
	edit->model = model;
	if (model == NFSC_ACL_NFS4) {
		parse_nfs4_rest(rest, text, action, &entry);
	} else {
		entry = parse_subject(&rest);
		rest = trim(rest);
		if (action == ACL_PUT)
			entry.rights = parse_rights(rest, text);
		else if (*rest)
			report_usage("'%s': an entry to remove is written without rights", text);
	}
	acl_edit_add(edit, action, entry);
	free(fields);
}

void acl_parse_text(struct acl_edit *edit, enum acl_action action, const char *text)
{
	static char *volatile entries;
	char *rest = entries = must(strdup(text));

	for (char *line; (line = strsep(&rest, "\n"));) {
		line[strcspn(line, "#")] = '\0';
		for (char *entry; (entry = strsep(&line, ","));)
			if (*(entry = trim(entry)))
				parse_entry(edit, action, entry);
	}
	free(entries);
}

void acl_parse_file(struct acl_edit *edit, enum acl_action action, const char *file)
{
	static struct list lines;

	lines = list_read(file, false);
	for (size_t i = 0; i < lines.count; i++)
		acl_parse_text(edit, action, lines.items[i]);
	list_free(&lines);
}
