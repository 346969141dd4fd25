/* The ends of fcntl's and flock's locks. Both wait for the server. */
#ifndef CLI_NFSMOUNT_LOCKS_H
#define CLI_NFSMOUNT_LOCKS_H

#include "handle.h"

/* A process that closes any descriptor of a file loses its fcntl locks on that file. */
int locks_release_owner(struct handle *handle, uint64_t owner, nfsc_error *error);
/* Those of flock, and of an open file description, last as long as the handle. */
void locks_release_handle(struct handle *handle);

#endif
