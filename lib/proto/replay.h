/*
 * What a change did whose reply was lost. A server that has forgotten the first try may refuse the
 * second because of it, so each refusal of a replayed call is judged here.
 */
#ifndef PROTO_REPLAY_H
#define PROTO_REPLAY_H

#include "proto/proto.h"

/* What it means if the server carries a call out twice. */
enum replay {
	CHANGES_NOTHING,
	CHANGES_ALIKE, /* the second time has the same effect and result */
	CHANGES_ONCE   /* the second time may fail because of the first */
};

/* For a call that got no usable answer. Adds to `error` whether it may have been applied. */
int replay_judge_silence(const struct rpc_outcome *outcome, enum replay replay, nfsc_error *error);

/* For a refusal that the first try may have caused. */
int replay_fail_unknown(nfsc_error *error);

/* These take the failure of a replayed call, and return 0 if the change was ours after all. */
int replay_judge_removal(const nfsc_error *error);
int replay_judge_setattr(const struct proto_route *route, nfsc_error *error);
int replay_judge_make(const struct proto_route *route, struct proto_name where,
                      const struct proto_model *model, nfsc_error *error);
/* For a create that had no verifier. On success it gives the file. */
int replay_judge_create(const struct proto_route *route, const struct proto_open *request,
                        struct proto_file *file, nfsc_error *error);
/* For a rename or a link. `found` is what is at the new name, or NULL. */
int replay_judge_move(const struct proto_file *source, const struct proto_file *found,
                      bool were_handles_renewed, nfsc_error *error);

#endif
