/*
 * Many blocking jobs at once, on the threads of an nfsc_loop. One thread starts them and gets their
 * completions, so its state needs no locks.
 */
#ifndef CLI_COMMON_JOBS_H
#define CLI_COMMON_JOBS_H

#include <nfsclient.h>

#include <stdbool.h>

/* For jobs that mostly wait for a server. */
enum { JOBS_AT_ONCE = 48 };

/* How many jobs fill the link to a server that has answered, if `usual` fill a short one. Takes
 * NULL. */
uint32_t jobs_for_link(nfsc *client, uint32_t usual);

struct jobs;

/* Starts no thread yet. A failure ends the program. */
struct jobs *jobs_new(uint32_t limit);
/* Finishes the jobs first. Takes NULL. */
void jobs_free(struct jobs *jobs);

/*
 * Runs `job` on another thread, after waiting for a free place. `done` runs exactly once, inside
 * one of these functions, also if the job could not be started. It may start jobs, which queue
 * without waiting, but must not wait.
 */
void jobs_start(struct jobs *jobs, nfsc_job_fn *job, nfsc_done_fn *done, void *context);
/* Waits for at least one completion. False if no job was under way. */
bool jobs_wait(struct jobs *jobs);
/* Waits until no job is under way. */
void jobs_finish(struct jobs *jobs);

#endif
