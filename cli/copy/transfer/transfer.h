/* Moves the bytes of one open file to another: holes, the digest, the rate and the progress. */
#ifndef CLI_COPY_TRANSFER_TRANSFER_H
#define CLI_COPY_TRANSFER_TRANSFER_H

#include "../../tree/digest.h"
#include "../../tree/reading.h"
#include "../core/task.h"

struct transfer {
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

enum transfer_state { TRANSFER_ENDED, TRANSFER_MORE };

bool transfer_makes_holes(const struct transfer *transfer);
/* Before the first byte of an upload: lets the library read the source again. */
void transfer_offer_original(struct transfer *transfer);
/* Moves up to `size` bytes. Returns an enum transfer_state. */
int transfer_run(struct transfer *transfer, uint64_t size);
/*
 * Has the server fill a new file, if it holds both and can, and checks the source. Returns an enum
 * transfer_state: after TRANSFER_MORE, all is left to transfer_run.
 */
int transfer_on_server(struct transfer *transfer);
/* Prepares to write over an old file, which may be the source under another name. */
int transfer_overwrite(struct transfer *transfer);
/* Makes the copy as long as `offset`, which it is not after a hole, or over a longer file. */
int transfer_set_size(struct transfer *transfer);

/* check.c: --expect and --verify. Where there is a transfer, a failure is left in it. */

/* Whether the file that has the task's name meets --expect. */
int check_old(const struct task *task, nfsc_error *error);
/* For --inplace: holds a source that can be read twice to --expect, before the old bytes go. */
int check_in_advance(struct transfer *transfer);
/* Gives the transfer its digest, if one is needed, with the bytes before `offset` in it. */
int check_begin(struct transfer *transfer, const char *name);
/* After the last byte. `name` is what the copy is called so far. */
int check_end(struct transfer *transfer, const char *name);

#endif
