#include "base/interrupt.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>

struct interrupt {
	atomic_bool is_raised;
	sem_t wake;
};

static _Thread_local struct interrupt *watched;
static _Thread_local unsigned block_depth;

struct interrupt *interrupt_new(void)
{
	struct interrupt *interrupt = malloc(sizeof *interrupt);

	if (!interrupt)
		return NULL;
	atomic_init(&interrupt->is_raised, false);
	sem_init(&interrupt->wake, 0, 0);
	return interrupt;
}

void interrupt_free(struct interrupt *interrupt)
{
	if (!interrupt)
		return;
	if (watched == interrupt)
		watched = NULL;
	sem_destroy(&interrupt->wake);
	free(interrupt);
}

void interrupt_watch(struct interrupt *interrupt)
{
	watched = interrupt;
	if (interrupt)
		interrupt->is_raised = false;
}

void interrupt_raise(struct interrupt *interrupt)
{
	int code = errno;

	if (!atomic_exchange(&interrupt->is_raised, true))
		sem_post(&interrupt->wake);
	errno = code;
}

bool interrupt_is_pending(void)
{
	return interrupt_semaphore() && watched->is_raised;
}

void interrupt_block(void)
{
	block_depth++;
}

void interrupt_unblock(void)
{
	block_depth--;
}

sem_t *interrupt_semaphore(void)
{
	return watched && block_depth == 0 ? &watched->wake : NULL;
}
