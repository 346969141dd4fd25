/* nfstool stat: shows attributes. */
#include "../common/ahead.h"
#include "../common/attrs.h"
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/item.h"
#include "../common/output.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/times.h"
#include "commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { FLAG_JSON = FLAG_OWN, BLOCK_SIZE = 512 };

static const struct option flags[] = {
	{"dereference", no_argument, NULL, 'L'},
	{"format", required_argument, NULL, 'c'},
	{"json", no_argument, NULL, FLAG_JSON},
	{0},
};

static const struct syntax syntax = {
	.command = "stat",
	.letters = "c:L",
	.flags = flags,
	.lists = true,
	.help = "Usage: nfstool stat [FLAG...] LOCATION...\n"
		"Show the attributes of files and directories.\n\n"
		"  -L, --dereference       follow a symlink\n"
		"  -c, --format FORMAT     print FORMAT: %n is the path, %s the size, %F the\n"
		"                          type, %a the mode, %U the owner and %y the time of\n"
		"                          modification; nfstool(1) has the rest\n"
		"      --json              one JSON object a line, as nfsls -d --json\n",
	.examples = "  nfstool stat nfs://filer/builds/app.tar\n"
		    "  nfstool stat -c '%s %n' 'nfs://filer/builds/*.tar'\n",
};

static const char directives[] = "aAbBdFgGhinNsuUxXyYzZ%";
/* Only here, %0 is the mode in four digits. */
static const char default_format[] = "  File: %N\n"
				     "  Type: %F\n"
				     "  Size: %s\tBlocks: %b\n"
				     "Device: %d\tInode: %i\tLinks: %h\n"
				     "Access: (%0/%A)\tUid: (%u/%U)\tGid: (%g/%G)\n"
				     "Access: %x\n"
				     "Modify: %y\n"
				     "Change: %z";

struct settings {
	const char *format; /* NULL for JSON */
	uint32_t lookup_flags;
};

static const char *type_words(const nfsc_attrs *attrs)
{
	static const char *const words[] = {"weird file",
	                                    "regular file",
	                                    "directory",
	                                    "block special file",
	                                    "character special file",
	                                    "symbolic link",
	                                    "socket",
	                                    "fifo"};

	if (attrs->type == NFSC_TYPE_FILE && attrs->size == 0)
		return "regular empty file";
	return words[attrs->type <= NFSC_TYPE_FIFO ? attrs->type : 0];
}

static void print_time(nfsc_time time)
{
	char text[TIME_TEXT_SIZE];

	fputs(time_local_text(text, time), stdout);
}

/* False if the directive does not stand for a decimal number. */
static bool print_number(char directive, const nfsc_attrs *attrs)
{
	static const char letters[] = "bBdghisuXYZ";
	const uint64_t numbers[] = {(attrs->used + BLOCK_SIZE - 1) / BLOCK_SIZE,
	                            BLOCK_SIZE,
	                            attrs->fsid,
	                            attrs->gid,
	                            attrs->nlink,
	                            attrs->fileid,
	                            attrs->size,
	                            attrs->uid,
	                            (uint64_t)attrs->atime.seconds,
	                            (uint64_t)attrs->mtime.seconds,
	                            (uint64_t)attrs->ctime.seconds};
	const char *letter = strchr(letters, directive);

	if (letter)
		printf("%" PRIu64, numbers[letter - letters]);
	return letter;
}

static void print_directive(char directive, const struct item *item)
{
	const nfsc_attrs *attrs = &item->attrs;
	char mode[MODE_TEXT_SIZE];

	if (directive == 'n' || directive == 'N')
		output_text(item->path);
	else if (directive == 'a' || directive == '0')
		printf("%0*" PRIo32, directive == '0' ? 4 : 1, attrs->mode);
	else if (directive == 'A')
		fputs(mode_text(mode, attrs), stdout);
	else if (directive == 'F')
		fputs(type_words(attrs), stdout);
	else if (directive == 'U')
		output_text(user_name(attrs->uid));
	else if (directive == 'G')
		output_text(group_name(attrs->gid));
	else if (strchr("xyz", directive))
		print_time(
			(nfsc_time[]){attrs->atime, attrs->mtime, attrs->ctime}[directive - 'x']);
	else if (!print_number(directive, attrs))
		putchar(directive);
	if (directive == 'N' && item->target) {
		fputs(" -> ", stdout);
		output_text(item->target);
	}
}

static void print_formatted(const char *format, const struct item *item)
{
	for (; *format; format++) {
		if (*format == '%')
			print_directive(*++format, item);
		else
			putchar(*format);
	}
	putchar('\n');
}

static const char *checked_format(const char *format)
{
	for (const char *next = format; (next = strchr(next, '%')); next += 2)
		if (!next[1] || !strchr(directives, next[1]))
			report_usage("--format: '%.2s' is unknown: %% takes one of %s", next,
			             directives);
	return format;
}

static int fetch(void *context, const struct remote *remote, void *found, nfsc_error *error)
{
	const struct settings *settings = context;
	int result = found_fetch(found, remote, settings->lookup_flags, error);

	return result < 0 ? result : found_read_target(found, remote, error);
}

static bool print(void *context, const struct remote *remote, void *result)
{
	const struct settings *settings = context;
	const struct item item = item_of_operand(remote, result);

	if (settings->format)
		print_formatted(settings->format, &item);
	else
		item_print_json(&item);
	return output_ok();
}

void command_stat(int argc, char **argv)
{
	struct settings settings = {.format = default_format, .lookup_flags = NFSC_NOFOLLOW};
	const struct ahead showing = {.fetch = fetch,
	                              .use = print,
	                              .release = found_release,
	                              .result_size = sizeof(struct found),
	                              .context = &settings};
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 'L')
			settings.lookup_flags = 0;
		else
			settings.format = flag == 'c' ? checked_format(optarg) : NULL;
	}
	ahead_run_operands(&showing, argc, argv, WILDCARDS_EXPAND);
}
