/* Gives a task the entry of its directory in DEST that its name stands for. */
#ifndef CLI_NFSCP_CLAIM_H
#define CLI_NFSCP_CLAIM_H

#include "folder.h"

/*
 * What is claimed is not left over for --delete. Fails if DEST takes the name for another that
 * SOURCE has too. For the one thread that may use the directory's listing.
 */
int claim(struct folder *folder, struct task *task, nfsc_error *error);

#endif
