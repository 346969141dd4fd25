#include "ncdu.h"

#include "../common/output.h"
#include "../common/report.h"
#include "../common/terminal.h"
#include "../common/times.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static size_t depth;
static bool is_open; /* the last entry's object lacks its brace, so that a failure can join it */

/* The format keeps bytes that are not UTF-8, so that two such names stay apart. */
static void print_name(const char *name)
{
	char *safe = output_is_terminal() ? terminal_escape(name) : NULL;

	fputs("{\"name\":\"", stdout);
	for (const char *next = safe ? safe : name; *next; next++) {
		if ((unsigned char)*next < ' ' || *next == '\177')
			printf("\\u%04x", (unsigned)*next);
		else if (*next == '"' || *next == '\\')
			printf("\\%c", *next);
		else
			putchar(*next);
	}
	putchar('"');
	free(safe);
}

/* ncdu reads numbers of up to 63 bits. */
static void print_number(const char *key, uint64_t number)
{
	printf(",\"%s\":%" PRIu64, key, number & INT64_MAX);
}

static void begin_entry(const char *bracket, const char *name, const nfsc_attrs *attrs)
{
	printf("%s,\n%s", is_open ? "}" : "", bracket);
	print_name(name);
	is_open = true;
	if (!attrs)
		return;
	print_number("asize", attrs->size);
	print_number("dsize", attrs->used);
}

void ncdu_enter(const char *name, const nfsc_attrs *attrs)
{
	if (depth++ == 0)
		printf("[1,2,{\"progname\":\"%s\",\"progver\":\"%s\",\"timestamp\":%" PRId64 "}",
		       report_tool(), nfsc_version(), time_now().seconds);
	begin_entry("[", name, attrs);
}

void ncdu_leave(void)
{
	printf("%s]%s", is_open ? "}" : "", --depth == 0 ? "]\n" : "");
	is_open = false;
}

void ncdu_file(const char *name, const nfsc_attrs *attrs, bool is_link)
{
	begin_entry("", name, attrs);
	if (attrs->type != NFSC_TYPE_FILE)
		fputs(",\"notreg\":true", stdout);
	if (!is_link)
		return;
	print_number("ino", attrs->fileid);
	print_number("nlink", attrs->nlink);
	fputs(",\"hlnkc\":true", stdout);
}

void ncdu_failure(const char *name)
{
	if (name)
		begin_entry("", name, NULL);
	if (is_open)
		fputs(",\"read_error\":true", stdout);
}
