/* What whole files hold. Each fails with NFSC_KIND_CHANGED for a file that changes meanwhile. */
#ifndef CLI_TREE_CONTENT_H
#define CLI_TREE_CONTENT_H

#include "../common/ordered.h"
#include "digest.h"
#include "tree.h"

#include <stdatomic.h>

/* The flags to open a file with that will be read whole. */
enum { CONTENT_READ = NFSC_READ | NFSC_SEQUENTIAL | NFSC_NOFOLLOW };

/* A queue for jobs that each read a file or two whole, as many at once as the descriptors allow. */
struct ordered *content_queue(ordered_fn *report);

/* Passes all of an open file to `sink`, and closes it. */
int content_drain(struct tree_file *file, nfsc_sink_fn *sink, void *context, nfsc_error *error);
/* Adds the first `size` bytes to a digest, and leaves the file open and unchecked. */
int content_hash(struct tree_file *file, uint64_t size, struct digest *digest,
                 const atomic_bool *is_stopped, nfsc_error *error);
/* The digest of an open file, which is then closed. With no algorithm, it is the sparse one. */
int content_digest(struct tree_file *file, const struct algorithm *algorithm,
                   char hex[DIGEST_HEX_MAX], nfsc_error *error);
/*
 * Whether two files of `type`, regular or symlinks, differ in their bytes or targets: 1 or 0.
 * On failure, `*failed` is the index of the place at fault.
 */
int content_differs(uint32_t type, const struct place places[2], int *failed, nfsc_error *error);

#endif
