/* The public names of base/interrupt.h. */
#include "base/interrupt.h"
#include "base/error.h"

nfsc_interrupt *nfsc_interrupt_new(nfsc_error *error)
{
	struct interrupt *interrupt = interrupt_new();

	return interrupt ? (nfsc_interrupt *)interrupt : NULL_AFTER(fail_memory(error));
}

void nfsc_interrupt_free(nfsc_interrupt *interrupt)
{
	interrupt_free((struct interrupt *)interrupt);
}

void nfsc_interrupt_watch(nfsc_interrupt *interrupt)
{
	interrupt_watch((struct interrupt *)interrupt);
}

void nfsc_interrupt_raise(nfsc_interrupt *interrupt)
{
	if (interrupt)
		interrupt_raise((struct interrupt *)interrupt);
}
