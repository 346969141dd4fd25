/* The progress bar, on standard error. Any thread may count. */
#ifndef CLI_NFSCP_PROGRESS_H
#define CLI_NFSCP_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Starts showing it, if the flags and the terminal call for that. */
void progress_open(void);
/* Wipes it, and returns whether it was called for. */
bool progress_close(void);

/* A file of `size` bytes has been found, and later is done with after `moved` bytes. */
void progress_expect(uint64_t size);
void progress_settle(uint64_t size, uint64_t moved);
void progress_add(uint64_t bytes);
/* No more will be found, so the totals are final. */
void progress_found_all(void);

#endif
