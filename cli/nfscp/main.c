/* nfscp: copies from, to and between servers. copy/copier.h tells how the parts fit. */
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "../common/tool.h"
#include "messages.h"
#include "settings.h"
#include "signals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Static, so that a usage error leaks nothing. */
static struct operands operands, expanded;
static struct operand dest;

/*
 * To scp, "filer:backup" is on a server, and a local file of that name must not pass for a backup.
 * Beside a real location, a name such as "log-12:30" is plainly meant to be local.
 */
static void refuse_likely_locations(int count, char **texts)
{
	bool has_location = false;

	for (int i = 0; i < count; i++)
		has_location |= nfsc_is_location(texts[i]);
	for (int i = 0; i < count; i++) {
		const char *colon = texts[i] + strcspn(texts[i], ":/");

		if (*colon != ':' || colon == texts[i] || nfsc_is_location(texts[i]) ||
		    (has_location && isdigit((unsigned char)colon[1])))
			continue;

		char *first = must(strndup(texts[i], strcspn(texts[i], "/")));
		bool exists = lstat(first, &(struct stat){0}) == 0;

		free(first);
		if (!exists)
			report_usage("%s: there is no such local path; one on a server is "
			             "HOST:/PATH, with the full path, and a new local one is ./%s",
			             texts[i], texts[i]);
	}
}

static void parse_operands(int count, char **texts)
{
	if (count < 2)
		report_usage("a SOURCE and a DEST are needed");
	for (int i = 0; i < count; i++)
		if (!texts[i][0])
			report_usage("an operand is empty");
	refuse_likely_locations(count, texts);
	operands.items = must(calloc((size_t)count, sizeof *operands.items));
	for (int i = 0; i < count - 1; i++) {
		operands.items[operands.count++] = operand_parse(texts[i], WILDCARDS_EXPAND);
		if (count > 2 && operand_is_stream(&operands.items[i]))
			report_usage("standard input must be the only SOURCE");
	}
	/* If /dev/stdout is a file, following the link would replace it behind the shell's back. */
	dest = operand_parse(strcmp(texts[count - 1], "/dev/stdout") == 0 ? "-" : texts[count - 1],
	                     WILDCARDS_LITERAL);
	if (operand_is_stream(&dest) && display.json)
		report_usage("--json and the copy cannot both go to standard output");
}

static void refuse_several(void)
{
	const char *flag = settings.prune                 ? "--delete"
	                   : settings.has_paths           ? "--files-from"
	                   : settings.expected            ? "--expect"
	                   : settings.no_target_directory ? "-T"
	                                                  : NULL;

	if (flag)
		report_usage("%s takes only one SOURCE", flag);
	if (operand_is_stream(&dest))
		report_usage("only one SOURCE can go to standard output; nfscat joins several");
}

static void copy(struct copier *copier)
{
	if (operands.count > 1)
		refuse_several();
	for (size_t i = 0; i < operands.count; i++)
		operand_expand(&operands.items[i], &expanded);
	if (expanded.count > 1)
		refuse_several();
	copier_run(copier, &expanded, operands.count > 1 || expanded.count > 1,
	           report_exit_status());
}

int main(int argc, char **argv)
{
	tool_start("nfscp");
	settings_read(argc, argv);

	int count = argc - optind;
	char **texts = argv + optind;

	/* The flag has taken at least one place before the operands, which makes room for its
	 * value. */
	if (target_directory) {
		texts = memmove(texts - 1, texts, (size_t)count * sizeof *texts);
		texts[count++] = target_directory;
	}
	parse_operands(count, texts);
	settings_complete(&dest);

	struct copier *copier = must(copier_new(&settings, &messages, &dest));

	signals_open(copier);
	messages_open(copier, &dest);
	copy(copier);
	messages_close();
	signals_close();

	copier_free(copier);
	settings_free();
	free(expanded.items);
	free(operands.items);
	tree_free_all();
	return tool_finish();
}
