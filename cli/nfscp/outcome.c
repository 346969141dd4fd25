#include "outcome.h"

#include "../common/failure.h"
#include "../common/json.h"
#include "../common/output.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/sizes.h"
#include "../common/times.h"
#include "../tree/missing.h"
#include "destination.h"
#include "folder.h"
#include "halt.h"
#include "progress.h"
#include "settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const verbs[] = {"create", "update", "metadata", "delete", "skip"};
static const char *const totals[] = {"created", "updated", "metadata",
                                     "deleted", "skipped", "unchanged"};

static _Atomic uint64_t counts[ACTION_NONE + 1];
static _Atomic uint64_t errors;
static _Atomic uint64_t total_bytes;
static double began;

void outcome_open(void)
{
	began = stopwatch();
	progress_open();
}

void *outcome_need(void *allocation)
{
	if (!allocation && !halted()) {
		errors++;
		report_errno(NULL, ENOMEM, "cannot go on");
		halt();
	}
	return allocation;
}

static char *below_dest(const struct source *source, const char *path)
{
	return outcome_need(path_join(source && source->inside ? source->name : "", path));
}

/* DEST itself is "." if it is a folder, and goes by its name if it is a file. */
static const char *shown_path(const struct source *source, const char *below)
{
	if (*below)
		return below;
	if (!source || source->root.attrs.type == NFSC_TYPE_DIRECTORY || destination_is_folder())
		return ".";
	return path_name(destination.operand.place.name);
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
		halt();
}

void outcome_done(const struct source *source, const char *path, enum action action, uint64_t bytes)
{
	counts[action]++;
	total_bytes += bytes;
	if (action == ACTION_NONE || !(settings.json || settings.dry_run))
		return;
	char *below = below_dest(source, path);

	if (!below)
		return;
	if (settings.json) {
		begin_record(verbs[action], shown_path(source, below), bytes);
		check_output(json_end());
	} else {
		output_lock();
		printf("%s ", verbs[action]);
		output_text(shown_path(source, below));
		putchar('\n');
		output_unlock();
		check_output(output_ok());
	}
	free(below);
}

/*
 * Whether a failure is news. The first timeout gives up on its server, and one message stands for
 * all that was under way there. A server that says that one file is busy may serve the others.
 */
static bool is_news(struct tree *tree, nfsc_error *error)
{
	if (error->code == ECANCELED)
		return !halted() && !tree->lost;
	if (error->code != ETIMEDOUT || !tree->client)
		return true;
	/* Whatever was changed, running again does no harm; but -n may serve as a lock. */
	if (!settings.no_clobber)
		error->kind = NFSC_KIND_UNREACHABLE;
	if (error->protocol == NFSC_PROTOCOL_NFS3)
		return true;
	failure_hint(error, "all else on this server was skipped");
	if (tree == destination.tree)
		halt();
	return !atomic_exchange(&tree->lost, true);
}

int outcome_fail(const struct source *source, const char *path, enum side side,
                 const nfsc_error *error)
{
	const struct operand *operand = side == AT_DEST ? &destination.operand : &source->operand;
	nfsc_error shown = *error;

	if (!is_news(operand->place.tree, &shown))
		return -error->code;
	if (side == AT_SOURCE)
		missing_explain(source->root.tree, source->root.node, path, &shown);

	char *below = below_dest(source, path);

	errors++;
	operand_report(operand, side == AT_DEST && below ? below : path, &shown);
	if (settings.json && below) {
		begin_record("error", shown_path(source, below), 0);
		json_number("status", (uint64_t)shown.kind);
		json_string("message", shown.message);
		check_output(json_end());
	}
	free(below);
	return -error->code;
}

int outcome_fail_task(const struct task *task, enum side side, const nfsc_error *error)
{
	folder_note_lack(task->from.attrs.type == NFSC_TYPE_DIRECTORY ? (struct folder *)task
	                                                              : task->folder);
	return outcome_fail(task->source, task->path, side, error);
}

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
	            (uint64_t)(halt_signal() ? 128 + halt_signal() : report_exit_status()));
	json_end();
}

static void print_summary(double seconds)
{
	static const char *const words[] = {
		"created", "updated", "mended", "deleted", "skipped (snapshots)", "unchanged"};
	char text[320] = "";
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
	report_note(NULL, "%s%s%sB in %.1f s (%sB/s)", halt_signal() ? "interrupted: " : "", text,
	            human_size(size, total_bytes), seconds,
	            human_size(rate, (uint64_t)((double)total_bytes / (seconds + 1e-6))));
}

void outcome_close(void)
{
	double seconds = stopwatch() - began;
	bool did_nothing = report_exit_status() != 0;

	for (int action = 0; action <= ACTION_NONE; action++)
		did_nothing &= counts[action] == 0;
	if (progress_close() && !did_nothing)
		print_summary(seconds);
	if (settings.json)
		print_json_summary(seconds);
}
