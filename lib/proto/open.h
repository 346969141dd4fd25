/* The steps of opening or creating a file, which are the same in each version. */
#ifndef PROTO_OPEN_H
#define PROTO_OPEN_H

#include "proto/proto.h"

struct open_steps {
	/*
	 * Creates exclusively, or with a verifier of 0 in the guarded way. It gives what the server
	 * sent, as the table's make does.
	 */
	int (*create)(const struct proto_route *route, const struct proto_open *request,
	              uint64_t verifier, struct proto_file *file, void *state, bool *replayed,
	              nfsc_error *error);
	/* As the table's access. The type of `attrs` is 0 if none came. */
	int (*access)(const struct proto_route *route, const nfsc_handle *handle, uint32_t rights,
	              nfsc_attrs *attrs, nfsc_error *error);
	/* For a file that we may not write to. It changes nothing. */
	bool (*is_export_readonly)(const struct proto_route *route, const nfsc_handle *handle);
};

/* The table's open, for a back end that has already made its state. */
int open_with(const struct open_steps *steps, const struct proto_route *route,
              const struct proto_open *request, struct proto_file *file, void *state,
              bool *replayed, nfsc_error *error);

#endif
