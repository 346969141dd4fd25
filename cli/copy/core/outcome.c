#include "outcome.h"

#include "../../common/failure.h"
#include "../../common/path.h"
#include "../../tree/missing.h"
#include "task.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void outcome_count(struct copier *copier, int kind)
{
	int before = copier->failure_kind;

	while (kind && (before == 0 || before == NFSC_KIND_CHANGED) &&
	       !atomic_compare_exchange_weak(&copier->failure_kind, &before, kind))
		continue;
}

static void emit(struct copier *copier, const struct copy_failure *failure)
{
	outcome_count(copier, failure->error->kind ? failure->error->kind : NFSC_KIND_FAILED);
	copier->events.failed(copier->events.context, failure);
}

int outcome_no_memory(nfsc_error *error)
{
	nfsc_error_set(error, ENOMEM, "cannot go on");
	return -ENOMEM;
}

void outcome_abort(struct copier *copier, int code, const char *what)
{
	nfsc_error error;

	nfsc_error_set(&error, code, what);
	if (!atomic_exchange(&copier->stopped, true))
		emit(copier, &(struct copy_failure){.error = &error});
}

void *outcome_need(struct copier *copier, void *allocation)
{
	if (!allocation)
		outcome_abort(copier, ENOMEM, "cannot go on");
	return allocation;
}

int outcome_misuse(struct copier *copier, const struct operand *operand, const char *format, ...)
{
	nfsc_error error = {.code = EINVAL, .kind = NFSC_KIND_USAGE};
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error.message, sizeof error.message, format, arguments);
	va_end(arguments);
	copier->misused = true;
	emit(copier, &(struct copy_failure){
			     .operand = operand, .below = "", .error = &error, .is_misuse = true});
	return -EINVAL;
}

void outcome_note(struct copier *copier, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof text, format, arguments);
	va_end(arguments);
	copier->events.note(copier->events.context, text);
}

static char *below_dest(struct copier *copier, const struct source *source, const char *path)
{
	return outcome_need(copier, path_join(source && source->inside ? source->name : "", path));
}

static const char *shown_path(struct copier *copier, const struct source *source, const char *below)
{
	if (!below || *below)
		return below;
	if (!source || source->root.attrs.type == NFSC_TYPE_DIRECTORY ||
	    destination_is_directory(copier))
		return ".";
	return path_name(copier->dest.operand.place.name);
}

void outcome_done(const struct source *source, const char *path, enum action action, uint64_t bytes)
{
	struct copier *copier = source->copier;
	char *below = below_dest(copier, source, path);

	if (below)
		copier->events.done(copier->events.context, shown_path(copier, source, below),
		                    action, bytes);
	free(below);
}

/*
 * The first timeout gives up on its server, and one message stands for all that was under way
 * there. A server that says that one file is busy may serve the others.
 */
static bool is_worth_reporting(struct copier *copier, struct tree *tree, nfsc_error *error)
{
	if (error->code == ECANCELED)
		return !copier->stopped && !tree->lost;
	if (error->code != ETIMEDOUT || !tree->client)
		return true;
	/* Whatever was changed, running again does no harm; but -n may serve as a lock. */
	if (!copier->settings.no_clobber)
		error->kind = NFSC_KIND_UNREACHABLE;
	if (nfsc_error_is_answer(error))
		return true;
	failure_hint(error, "all else on this server was skipped");
	if (tree == copier->dest.tree)
		copier->stopped = true;
	return !atomic_exchange(&tree->lost, true);
}

int outcome_fail(struct copier *copier, const struct source *source, const char *path,
                 enum side side, const nfsc_error *error)
{
	const struct operand *operand = side == AT_DEST ? &copier->dest.operand : &source->operand;
	nfsc_error shown = *error;

	if (!is_worth_reporting(copier, operand->place.tree, &shown))
		return -error->code;
	if (side == AT_SOURCE)
		missing_explain(source->root.tree, source->root.node, path, &shown);

	if (side == AT_DEST && shown.kind == NFSC_KIND_NO_SPACE && copier->settings.prune &&
	    !copier->settings.prunes_first && !copier->settings.backup_dir)
		failure_hint(&shown, "--delete-before makes room before it copies");

	char *below = below_dest(copier, source, path);

	emit(copier, &(struct copy_failure){.operand = operand,
	                                    .below = side == AT_DEST && below ? below : path,
	                                    .path = shown_path(copier, source, below),
	                                    .error = &shown});
	free(below);
	return -error->code;
}

void outcome_fail_operand(struct copier *copier, const struct operand *operand,
                          const nfsc_error *error)
{
	emit(copier,
	     &(struct copy_failure){.operand = operand, .below = "", .path = ".", .error = error});
}

int outcome_fail_task(const struct task *task, enum side side, const nfsc_error *error)
{
	bool is_directory = task->from.attrs.type == NFSC_TYPE_DIRECTORY;

	((struct task *)task)->has_failure = true;
	directory_note_failure(is_directory ? (struct directory *)task : task->dir);
	return outcome_fail(task->copier, task->source, task->path, side, error);
}

void outcome_fail_harmlessly(const struct task *task, const nfsc_error *error)
{
	struct copier *copier = task->copier;
	char *below = below_dest(copier, task->source, task->path);
	struct copy_failure failure = {.operand = &copier->dest.operand,
	                               .below = below,
	                               .path = shown_path(copier, task->source, below),
	                               .error = error};

	((struct task *)task)->has_failure = true;
	if (below)
		copier->events.failed(copier->events.context, &failure);
	free(below);
}
