/* Stops the copy on a signal, so that no partial file stays. */
#ifndef CLI_NFSCP_SIGNALS_H
#define CLI_NFSCP_SIGNALS_H

#include "../copy/copier.h"

/* Catches the signals that end a program. */
void signals_open(struct copier *copier);
/* If a signal was caught, this dies of it. */
void signals_close(void);
/* The signal that was caught, or 0. */
int signals_caught(void);

#endif
