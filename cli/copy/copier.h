/*
 * The copier. It keeps all its state in its context, prints nothing, and never exits.
 *
 *	start.c           decides where in DEST each SOURCE goes
 *	scan.c, items.c   walk each SOURCE on the caller's thread, and make a task of each entry
 *	directory.c       holds a task until its directory in DEST has been listed or made
 *	entry.c           deals with it on the pool: metadata/ decides, and transfer/ acts
 *	stage.c           keeps an old entry of another type until the new one is whole
 *	passes.c          looks at SOURCE again before anything is removed
 *	prune.c           then removes what no task claimed
 *	moves.c           removes the sources last, if that is asked
 *
 * These use transfer/, which uses metadata/, which uses core/, and never the other way round.
 */
#ifndef CLI_COPY_COPIER_H
#define CLI_COPY_COPIER_H

#include "core/events.h"
#include "core/settings.h"

struct copier;

/* Does no I/O. What the arguments point to in turn must outlast it. NULL without memory. */
struct copier *copier_new(const struct copy_settings *settings, const struct copy_events *events,
                          const struct operand *dest);
void copier_free(struct copier *copier);

/*
 * Copies, once. The sources hold no wildcards; `several` says that more than one was asked for,
 * which deleting, a list of paths and a stream as DEST do not allow. `earlier_failure` is the kind
 * of a failure in finding them, or 0. Every failure is an event.
 */
void copier_run(struct copier *copier, const struct operands *sources, bool several,
                int earlier_failure);
const struct copy_progress *copier_progress(const struct copier *copier);

/* Nothing new is begun from now on. A signal handler may call this. */
void copier_stop(struct copier *copier);
/* Once stopped: whether the process could end without leaving a partial file. */
bool copier_may_exit(const struct copier *copier);

#endif
