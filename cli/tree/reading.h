/*
 * Reads one version of a file, in order. Attributes cannot always show that nothing has changed, so
 * a hash of the bytes is kept, against which a second reading can be held.
 */
#ifndef CLI_TREE_READING_H
#define CLI_TREE_READING_H

#include "../common/data_map.h"
#include "tree.h"

struct reading {
	struct tree_file *file;
	uint64_t start;
	uint64_t offset; /* of the next byte */
	uint64_t limit;  /* which the caller has set */
	uint64_t end;    /* of the version that is read */
	bool end_is_final;
	bool skips_holes;
	struct data_map map;
	struct XXH3_state_s *hash; /* NULL for a stream */
};

/* For up to `size` bytes (UINT64_MAX: all) from `start`. Call reading_end after a failure too. */
int reading_begin(struct reading *reading, struct tree_file *file, uint64_t start, uint64_t size,
                  nfsc_error *error);
void reading_end(struct reading *reading);

/* As the tree's read_to and read. Bytes that are appended after the opening are left out. */
int64_t reading_to(struct reading *reading, nfsc_sink_fn *sink, void *context, uint64_t size,
                   nfsc_error *error);
int64_t reading_into(struct reading *reading, void *buffer, size_t size, nfsc_error *error);
/* Passes over a hole that the file system knows of, and returns how much data follows. */
uint64_t reading_skip_hole(struct reading *reading);
/* Gives all that is left but such holes. In the sink, `reading->offset` is that of its bytes. */
int reading_data_to(struct reading *reading, nfsc_sink_fn *sink, void *context, nfsc_error *error);

/* Whether a file that had these attributes at that time can be written to and still have them. */
bool reading_times_can_hide_change(const nfsc_attrs *attrs, nfsc_time seen_at);

enum second_reading { SECOND_READING_IF_NEEDED, SECOND_READING_ALWAYS };

/* After the last byte: fails with NFSC_KIND_CHANGED unless all are of one version. */
int reading_confirm(struct reading *reading, enum second_reading second, nfsc_error *error);
/* All of the above, for a sink that takes the whole range. */
int reading_pass(struct tree_file *file, nfsc_sink_fn *sink, void *context, uint64_t size,
                 uint64_t start, nfsc_error *error);

#endif
