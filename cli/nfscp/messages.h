/* Puts the copier's events into words and JSON, and counts them. */
#ifndef CLI_NFSCP_MESSAGES_H
#define CLI_NFSCP_MESSAGES_H

#include "../copy/copier.h"

extern const struct copy_events messages;

void messages_open(struct copier *copier, const struct operand *dest);
/* Prints the summary. */
void messages_close(void);

#endif
