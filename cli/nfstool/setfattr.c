/* nfstool setfattr: sets or removes an extended attribute. */
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "alter.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FLAG_VALUE = FLAG_OWN };

static const struct option flags[] = {
	{"name", required_argument, NULL, 'n'},
	{"remove", required_argument, NULL, 'x'},
	{"value", required_argument, NULL, FLAG_VALUE},
	{0},
};

static const struct syntax syntax = {
	.command = "setfattr",
	.letters = "n:x:",
	.flags = flags,
	.lists = true,
	.globs = true,
	.help = "Usage: nfstool setfattr -n NAME --value VALUE LOCATION...\n"
		"       nfstool setfattr -x NAME LOCATION...\n"
		"Set or remove an extended attribute. They need NFSv4.2.\n\n"
		"  -n, --name NAME         set this one, such as user.origin\n"
		"      --value VALUE       to this text, 0xHEX, or \"text\" with octal escapes\n"
		"  -x, --remove NAME       remove this one\n",
	.examples =
		"  nfstool setfattr -n user.origin --value lab 'nfs://filer/db/dump?version=4'\n",
};

static struct {
	const char *name;
	char *value; /* NULL to remove it */
	size_t size;
} change;

static void add_byte(const char *digits, size_t count, int base)
{
	char number[4] = "";

	change.value[change.size++] = (char)strtol(memcpy(number, digits, count), NULL, base);
}

static void parse_quoted(const char *text, const char *end)
{
	for (; text < end; text++) {
		if (text[0] == '\\' && strspn(text + 1, "01234567") >= 3 && text[1] <= '3') {
			add_byte(text + 1, 3, 8);
			text += 3;
		} else {
			text += text[0] == '\\' && text + 1 < end && strchr("\\\"", text[1]);
			change.value[change.size++] = *text;
		}
	}
}

static void parse_value(const char *text)
{
	size_t length = strlen(text);

	change.value = must(strdup(text));
	if (strncasecmp(text, "0s", 2) == 0)
		report_usage("'%s': base64 is not read; write 0xHEX, or put text in double quotes",
		             text);
	if (strncasecmp(text, "0x", 2) == 0) {
		if (length % 2 != 0 || text[2 + strspn(text + 2, "0123456789abcdefABCDEF")])
			report_usage("'%s': 0x takes pairs of hexadecimal digits", text);
		for (size_t i = 2; i < length; i += 2)
			add_byte(text + i, 2, 16);
	} else if (length >= 2 && text[0] == '"' && text[length - 1] == '"') {
		parse_quoted(text + 1, text + length - 1);
	} else {
		change.size = length;
	}
}

static int perform(nfsc *client, nfsc_node *node, const nfsc_attrs *attrs, nfsc_error *error)
{
	(void)attrs;
	return change.value ? nfsc_set_xattr(client, node, "", 0, change.name, change.value,
	                                     change.size, error)
	                    : nfsc_remove_xattr(client, node, "", 0, change.name, error);
}

void command_setfattr(int argc, char **argv)
{
	const char *value = NULL;
	bool removes = false;
	int flag, names = 0;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == FLAG_VALUE) {
			value = optarg;
		} else {
			change.name = optarg;
			removes = flag == 'x';
			names++;
		}
	}
	if (names != 1 || (removes && value))
		report_usage("one change is needed: -n NAME --value VALUE, or -x NAME");
	if (!removes && !value)
		report_usage("-n needs --value VALUE, which may be empty; -v means --verbose");
	if (value)
		parse_value(value);
	alter_operands(&(struct alteration){.verb = "setfattr", .perform = perform}, argc, argv);
	free(change.value);
}
