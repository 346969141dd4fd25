/* Moves the bytes of one open file to another: holes, the digest, the rate and the progress. */
#ifndef CLI_NFSCP_PUMP_H
#define CLI_NFSCP_PUMP_H

#include "../tree/digest.h"
#include "../tree/reading.h"
#include "outcome.h"
#include "task.h"

struct pump {
	struct task *task;
	struct tree_file *from;
	struct tree_file *to;
	struct reading reading; /* of `from` */
	struct digest *digest;  /* or NULL */
	uint64_t offset;        /* all before it has been dealt with */
	uint64_t run;           /* tells this --resume from others of the same file */
	uint64_t old_size;      /* of a file that is overwritten, in which no hole can be left */
	bool ends_in_hole;
	enum side side; /* of the failure */
	nfsc_error error;
};

/* Moves up to `size` bytes. Returns 1 if there may be more, and 0 at the end of the source. */
int pump_run(struct pump *pump, uint64_t size);
/* Prepares to write over an old file, which may be the source under another name. */
int pump_overwrite(struct pump *pump);
/* Makes the copy as long as `offset`, which it is not after a hole, or over a longer file. */
int pump_fill_out(struct pump *pump);

#endif
