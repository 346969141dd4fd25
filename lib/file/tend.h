/*
 * The upkeep of files that hold bytes, whether or not anyone calls on them: writes leave and are
 * committed, and read-ahead is dropped. A timer starts it, and it runs in the server's pool.
 */
#ifndef FILE_TEND_H
#define FILE_TEND_H

#include "file/shared.h"

/* After so long without a call, a file gives way to those that are short of the budget. */
#define IDLE_AFTER (150 * MILLISECOND)

/* One pass over the files. */
struct tending {
	int64_t now;
	bool is_short_for_reads, is_short_for_writes;
	uint64_t spared; /* the read-ahead that idle files may still keep, such as small ones' */
};

/* Under the file's lock: it holds bytes now. */
void tend_later(struct shared_file *shared);
/* For a file that is short of a budget: has the idle files give theirs back soon. */
void tend_reclaim(struct server *server, struct budget *budget);
/* Under the table's lock, when its last file has gone. */
void tend_stop(struct server *server);

#endif
