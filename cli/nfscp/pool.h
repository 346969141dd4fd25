/*
 * The threads that copy. common/jobs.h would not do: these jobs start further jobs, with no turn of
 * the main thread between them, and they must feel SIGPIPE, which the library's threads block.
 */
#ifndef CLI_NFSCP_POOL_H
#define CLI_NFSCP_POOL_H

#include <stdbool.h>
#include <stdint.h>

struct job {
	struct job *next;
	void (*run)(struct job *job);
};

struct job_queue {
	struct job *first;
	struct job *last;
};

void queue_push(struct job_queue *queue, struct job *job);
/* NULL if it is empty. */
struct job *queue_pop(struct job_queue *queue);

/* Threads start as jobs need them. With a limit of 0, a job runs inside pool_submit. */
void pool_open(uint32_t limit);
/* Never waits. */
void pool_submit(struct job *job, void (*run)(struct job *job));
/* For a job: whether it may wait without holding up all the others, and there are any. */
bool pool_others_are_working(void);
/* Waits until no job is queued or running. */
void pool_drain(void);
void pool_close(void);

#endif
