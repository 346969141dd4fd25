/*
 * Ends the wait of the one thread that watches it. A semaphore does the waking, since sem_post is
 * safe in a signal handler and needs no descriptor.
 */
#ifndef BASE_INTERRUPT_H
#define BASE_INTERRUPT_H

#include <semaphore.h>
#include <stdbool.h>

struct interrupt;

/* NULL without memory. */
struct interrupt *interrupt_new(void);
/* No other thread may still watch it. Takes NULL. */
void interrupt_free(struct interrupt *interrupt);
/* Makes it this thread's, and forgets an earlier raise. NULL stops the watching. */
void interrupt_watch(struct interrupt *interrupt);
/* Async-signal-safe. It stays pending until it is watched anew. */
void interrupt_raise(struct interrupt *interrupt);
bool interrupt_is_pending(void);

/* Between these two, which nest, this thread acts as if it watched none: for cleaning up. */
void interrupt_block(void);
void interrupt_unblock(void);

/* What a raise posts, or NULL if this thread watches none. Others may post it too. */
sem_t *interrupt_semaphore(void);

#endif
