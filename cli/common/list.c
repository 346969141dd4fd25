#include "list.h"

#include "memory.h"
#include "report.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum form { FORM_LINES, FORM_NUL, FORM_GLOBS };

struct reader {
	FILE *stream;
	const char *name;
	enum form form;
	size_t number; /* of the item, from 1 */
	size_t length;
	char item[LIST_ITEM_MAX + 1];
};

static _Noreturn void fail(const char *name)
{
	nfsc_error error;

	nfsc_error_set(&error, errno, "cannot read the list");
	report_fatal(name, &error);
}

/* Reads up to the next separator. False at the end. */
static bool read_item(struct reader *reader)
{
	int separator = reader->form == FORM_NUL ? '\0' : '\n';
	int byte;

	reader->number++;
	reader->length = 0;
	while ((byte = getc(reader->stream)) != EOF && byte != separator) {
		if (byte == '\0')
			report_usage("%s: line %zu holds a NUL: %ssave a UTF-16 list as UTF-8",
			             reader->name, reader->number,
			             reader->form == FORM_GLOBS
			                     ? ""
			                     : "give -0 if NULs end the items, or ");
		if (reader->length == LIST_ITEM_MAX)
			report_usage("%s: item %zu is longer than %d bytes", reader->name,
			             reader->number, LIST_ITEM_MAX);
		reader->item[reader->length++] = (char)byte;
	}
	if (ferror(reader->stream))
		fail(reader->name);
	reader->item[reader->length] = '\0';
	return byte != EOF || reader->length > 0;
}

/* Drops what editors add. Other spaces stay, since a name may begin or end with one. */
static const char *trim_line(struct reader *reader)
{
	static const char mark[] = "\xef\xbb\xbf";
	const char *line = reader->item;

	while (reader->length > 0 && line[reader->length - 1] == '\r')
		reader->item[--reader->length] = '\0';
	if (reader->number == 1 && feof(reader->stream) && strchr(line, '\r'))
		report_usage("%s: its lines end with CR alone: save it with LF or CRLF",
		             reader->name);
	if (reader->number == 1 && strncmp(line, mark, strlen(mark)) == 0)
		line += strlen(mark);
	return line[strspn(line, " \t")] ? line : "";
}

/* As gitignore(5) has it: a backslash keeps a space at the end, and a # at the start. */
static const char *trim_glob(struct reader *reader)
{
	const char *line = trim_line(reader);
	size_t length = 0;

	if (!*line || *line == '#')
		return "";
	for (size_t i = 0; line[i]; i++) {
		if (line[i] == ' ')
			continue;
		i += line[i] == '\\' && line[i + 1];
		length = i + 1;
	}
	reader->item[(size_t)(line - reader->item) + length] = '\0';
	/* Taken for a name, such a rule would quietly match nothing. */
	if (strchr("+-", *line) && line[1] == ' ')
		report_usage("%s: line %zu is a rule of rsync, and this file is read as .gitignore "
		             "is: write GLOB for '- GLOB', and after it !GLOB for '+ GLOB'; for a "
		             "name that begins so, put a backslash first",
		             reader->name, reader->number);
	return line;
}

static const char *trim(struct reader *reader)
{
	if (reader->form == FORM_NUL)
		return reader->item;
	return reader->form == FORM_GLOBS ? trim_glob(reader) : trim_line(reader);
}

static struct list read_all(const char *file, enum form form)
{
	bool piped = strcmp(file, "-") == 0;
	struct reader reader = {
		.stream = piped ? stdin : fopen(file, "re"),
		.name = piped ? "standard input" : file,
		.form = form,
	};
	struct list list = {0};

	if (piped && feof(stdin))
		report_usage("only one list can come from standard input: put the other in a file");
	if (!reader.stream && nfsc_is_location(file))
		report_usage(
			"%s: a list must be a local file; give '-', and pipe this one from nfscat",
			file);
	if (!reader.stream)
		fail(file);
	while (read_item(&reader)) {
		const char *item = trim(&reader);

		if (!*item)
			continue;
		list.items = must_grow(list.items, list.count, sizeof *list.items);
		list.items[list.count++] = must(strdup(item));
	}
	if (!piped && fclose(reader.stream) != 0)
		fail(file);
	return list;
}

struct list list_read(const char *file, bool nul)
{
	return read_all(file, nul ? FORM_NUL : FORM_LINES);
}

struct list list_read_globs(const char *file)
{
	return read_all(file, FORM_GLOBS);
}

void list_free(struct list *list)
{
	for (size_t i = 0; i < list->count; i++)
		free(list->items[i]);
	free(list->items);
	*list = (struct list){0};
}

const char *list_unindent(const char *item)
{
	const char *text = item + strspn(item, " \t");

	return nfsc_is_location(text) ? text : item;
}
