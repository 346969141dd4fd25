/* Stopping early, for a signal or a lost server, so that no partial file stays. */
#ifndef CLI_NFSCP_HALT_H
#define CLI_NFSCP_HALT_H

#include <stdbool.h>

/* Catches the signals that end a program. Call it once the operands are parsed. */
void halt_open(void);
/* If a signal was caught, this dies of it. */
void halt_close(void);

/* Nothing new is begun from now on. */
void halt(void);
bool halted(void);
/* The signal that was caught, or 0. */
int halt_signal(void);

/* Between these, a signal waits for the clean-up. False, with no need to allow, if halted. */
bool halt_defer(void);
void halt_allow(void);

#endif
