/* A caller's buffers as the sink of a read or the source of a write. */
#ifndef FILE_IOVEC_H
#define FILE_IOVEC_H

#include <nfsclient.h>

struct iovec_cursor {
	const nfsc_iovec *part;
	size_t used; /* of that part */
};

/* Returns their total size, unless they are invalid or reach past offset 2^63 - 1. */
int64_t iovec_check(const nfsc_iovec *vector, size_t count, uint64_t offset, nfsc_error *error);
/* The context is a cursor, and the buffers must hold all that is asked. */
nfsc_sink_fn iovec_fill;
nfsc_source_fn iovec_drain;

#endif
