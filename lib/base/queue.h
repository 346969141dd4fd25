/* The lists of queue(3), with the one loop that glibc lacks. */
#ifndef BASE_QUEUE_H
#define BASE_QUEUE_H

#include <stddef.h>
#include <sys/queue.h>

/* The body may remove `item`, and no other. */
#ifndef TAILQ_FOREACH_SAFE
#define TAILQ_FOREACH_SAFE(item, head, field, next)                                                \
	for ((item) = TAILQ_FIRST(head); (item) && ((next) = TAILQ_NEXT(item, field), 1);          \
	     (item) = (next))
#endif

#endif
