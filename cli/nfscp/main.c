/* nfscp: copies from, to and between servers. task.h tells how the parts fit. */
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "../common/tool.h"
#include "../tree/missing.h"
#include "destination.h"
#include "flush.h"
#include "halt.h"
#include "links.h"
#include "outcome.h"
#include "passes.h"
#include "picks.h"
#include "progress.h"
#include "settings.h"
#include "sources.h"
#include "stage.h"
#include "start.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static struct operands operands;
static struct sources sources;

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
	destination_parse(texts[count - 1]);
	if (destination.stream && settings.json)
		report_usage("--json and the copy cannot both go to standard output");
}

static void copy(void)
{
	sources_find(&sources, &operands);
	if (sources.several || sources.has_folder) {
		pool_open(tree_job_limit(settings.jobs));
	} else {
		/* One file is copied on this thread, which is the one that a signal interrupts. */
		pool_open(0);
		progress_found_all();
	}

	bool began = start_copying(&sources);

	progress_found_all();
	if (settings.prune)
		passes_finish(began ? &sources.items[0] : NULL);
	else
		stage_settle_directories();
	flush_all();
	pool_close();
}

int main(int argc, char **argv)
{
	tool_start("nfscp");
	settings_read(argc, argv);
	parse_operands(argc - optind, argv + optind);
	if (flags_files_from())
		picks_open();

	halt_open();
	outcome_open();
	copy();
	outcome_close();
	halt_close();

	picks_close();
	links_free();
	missing_forget();
	sources_free(&sources);
	destination_free();
	free(operands.items);
	tree_free_all();
	return tool_finish();
}
