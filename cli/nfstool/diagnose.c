/* nfstool diagnose: tries each step on the way to a location. */
#include "../common/flags.h"
#include "../common/json.h"
#include "../common/output.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/times.h"
#include "commands.h"

#include <stdio.h>

enum { FLAG_JSON = FLAG_OWN };

static const struct option flags[] = {{"json", no_argument, NULL, FLAG_JSON}, {0}};

static const struct syntax syntax = {
	.command = "diagnose",
	.flags = flags,
	.help = "Usage: nfstool diagnose [FLAG...] LOCATION\n"
		"Try each step on the way to a location, and say what to change for the first\n"
		"that fails. Nothing is changed on the server.\n\n"
		"      --json              one JSON object for each step\n",
	.examples = "  nfstool diagnose nfs://filer/builds/app.tar\n"
		    "  nfstool diagnose --timeout 5 -o uid=1000 filer:/builds\n",
};

/* `error` is NULL for a step that worked. */
static void print_json(const nfsc_step *step, double seconds, const nfsc_error *error)
{
	json_begin();
	json_string("step", step->name);
	json_boolean("ok", !error);
	json_seconds("seconds", seconds);
	if (error) {
		json_number("status", (uint64_t)error->kind);
		json_string("message", error->message);
		json_string("hint", error->hint);
	} else {
		json_string("detail", step->detail);
	}
	json_end();
}

static void print_line(const nfsc_step *step, double seconds, const nfsc_error *error)
{
	printf("%-6s  %-16s %8.1f ms  ", error ? "FAILED" : "ok", step->name, seconds * 1000);
	output_text(error ? error->message : step->detail);
	putchar('\n');
	if (error && *error->hint)
		printf("hint: %s\n", error->hint);
}

void command_diagnose(int argc, char **argv)
{
	bool json = false;

	while (flags_next(argc, argv, &syntax) != -1)
		json = true;
	if (argc - optind != 1)
		report_usage("diagnose takes one location, such as nfs://HOST/PATH");

	/* The client of the only operand has that operand as its location. */
	nfsc *client = remote_parse(argv[optind], WILDCARDS_LITERAL)->client;

	for (size_t index = 0; output_ok(); index++) {
		double began = stopwatch();
		nfsc_step step = {0};
		nfsc_error error;
		int result = nfsc_diagnose(client, index, &step, &error);

		if (result == 0)
			break;
		(json ? print_json : print_line)(&step, stopwatch() - began,
		                                 result < 0 ? &error : NULL);
		fflush(stdout); /* the next step may take a whole timeout */
		if (result < 0) {
			report_status(error.kind);
			break;
		}
	}
}
