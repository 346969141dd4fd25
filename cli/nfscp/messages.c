#include "messages.h"

#include "../common/json.h"
#include "../common/output.h"
#include "../common/report.h"
#include "../common/sizes.h"
#include "../common/times.h"
#include "progress.h"
#include "settings.h"
#include "signals.h"

#include <inttypes.h>
#include <stdio.h>

static const char *const verbs[] = {"create", "update", "metadata", "delete",
                                    "skip",   "link",   "backup",   "remove-source"};
static const char *const deeds[] = {"created", "updated", "mended",    "deleted",
                                    "skipped", "linked",  "backed up", "removed the source of"};
static const char *const totals[] = {"created", "updated", "metadata",        "deleted",  "skipped",
                                     "linked",  "backups", "sources_removed", "unchanged"};

static _Atomic uint64_t counts[ACTION_NONE + 1];
static _Atomic uint64_t errors;
static _Atomic uint64_t total_bytes;
static double began;
static struct copier *running;
static const char *dest_text;

void messages_open(struct copier *copier, const struct operand *dest)
{
	running = copier;
	dest_text = dest->text;
	began = stopwatch();
	progress_open(copier_progress(copier), dest);
}

static void begin_record(const char *action, const char *path, uint64_t bytes)
{
	json_begin();
	json_string("action", action);
	json_string("path", path);
	json_number("bytes", bytes);
}

/* A record of the run that cannot be written is as bad as a copy that cannot. */
static void check_output(bool ok)
{
	if (!ok)
		copier_stop(running);
}

static void on_done(void *unused, const char *path, enum action action, uint64_t bytes)
{
	(void)unused;
	counts[action]++;
	total_bytes += bytes;
	if (action != ACTION_NONE && !settings.dry_run)
		report_action(deeds[action], path);
	if (action != ACTION_NONE && display.json) {
		begin_record(verbs[action], path, bytes);
		check_output(json_end());
	} else if (action != ACTION_NONE && settings.dry_run) {
		output_lock();
		printf("%s ", verbs[action]);
		output_text(path);
		putchar('\n');
		output_unlock();
		check_output(output_ok());
	}
}

static void on_failure(void *unused, const struct copy_failure *failure)
{
	(void)unused;
	if (failure->is_misuse)
		report_usage("%s: %s", failure->operand->text, failure->error->message);
	errors++;
	if (failure->operand)
		operand_report(failure->operand, failure->below, failure->error);
	else
		report_error(NULL, failure->error);
	if (display.json && failure->path) {
		begin_record("error", failure->path, 0);
		json_number("status", (uint64_t)failure->error->kind);
		json_string("message", failure->error->message);
		check_output(json_end());
	}
}

static void on_note(void *unused, const char *text)
{
	(void)unused;
	report_note(dest_text, "%s", text);
}

const struct copy_events messages = {.done = on_done, .failed = on_failure, .note = on_note};

static void print_json_summary(double seconds)
{
	json_begin();
	json_string("action", "summary");
	for (int action = 0; action <= ACTION_NONE; action++)
		json_number(totals[action], counts[action]);
	/* A glob that fails is reported elsewhere, and is one error at least. */
	json_number("errors", errors ? errors : report_exit_status() != 0);
	json_number("bytes", total_bytes);
	json_seconds("seconds", seconds);
	json_number("status",
	            (uint64_t)(signals_caught() ? 128 + signals_caught() : report_exit_status()));
	json_end();
}

static void print_summary(double seconds)
{
	static const char *const words[] = {"created",
	                                    "updated",
	                                    "mended",
	                                    "deleted",
	                                    "skipped (snapshots)",
	                                    "linked",
	                                    "backed up",
	                                    "removed from SOURCE",
	                                    "unchanged"};
	char text[512] = "";
	char size[HUMAN_SIZE_MAX];
	char rate[HUMAN_SIZE_MAX];
	size_t length = 0;

	for (int action = 0; action <= ACTION_NONE; action++)
		if (counts[action])
			length +=
				(size_t)snprintf(text + length, sizeof text - length,
			                         "%" PRIu64 " %s, ", counts[action], words[action]);
	if (errors)
		snprintf(text + length, sizeof text - length, "%" PRIu64 " failed, ", errors);
	report_note(NULL, "%s%s%sB in %.1f s (%sB/s)", signals_caught() ? "interrupted: " : "",
	            text, human_size(size, total_bytes), seconds,
	            human_size(rate, (uint64_t)((double)total_bytes / (seconds + 1e-6))));
}

void messages_close(void)
{
	double seconds = stopwatch() - began;
	bool did_nothing = report_exit_status() != 0;

	for (int action = 0; action <= ACTION_NONE; action++)
		did_nothing &= counts[action] == 0;
	if (progress_close() && !did_nothing)
		print_summary(seconds);
	if (display.json)
		print_json_summary(seconds);
}
