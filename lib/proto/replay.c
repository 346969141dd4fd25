#include "proto/replay.h"

#include "base/attrs.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

int replay_judge_silence(const struct rpc_outcome *outcome, enum replay replay, nfsc_error *error)
{
	bool was_turned_away =
		error->protocol == NFSC_PROTOCOL_RPC || error->protocol == NFSC_PROTOCOL_AUTH;

	if (replay == CHANGES_NOTHING || !outcome->sent || (was_turned_away && !outcome->replayed))
		return error_result(error->code);
	error->outcome_unknown = true;
	if (replay == CHANGES_ALIKE)
		return error_result(error->code);
	error->kind = NFSC_KIND_FAILED;
	return FAIL_WHILE(error, "outcome unknown");
}

int replay_fail_unknown(nfsc_error *error)
{
	error->outcome_unknown = true;
	error->kind = NFSC_KIND_FAILED;
	return FAIL_WHILE(error, "outcome unknown, since the first reply was lost");
}

int replay_judge_removal(const nfsc_error *error)
{
	return error->code == ENOENT ? 0 : error_result(error->code);
}

int replay_judge_setattr(const struct proto_route *route, nfsc_error *error)
{
	if (route->ops->classify(error) != PROTO_GUARD_FAILED)
		return error_result(error->code);
	error->outcome_unknown = true;
	return FAIL_WHILE(error, "outcome unknown, since the call was sent twice");
}

/* Scripts use new names as locks, so even one that looks like ours is never claimed. */
int replay_judge_make(const struct proto_route *route, struct proto_name where,
                      const struct proto_model *model, nfsc_error *error)
{
	bool is_anothers = false;
	struct proto_file found;
	char *target = NULL;
	nfsc_error ignored;

	if (error->code != EEXIST)
		return error_result(error->code);
	if (proto_lookup(route, where, &found, &ignored) == 0) {
		is_anothers = found.attrs.type != model->type ||
		              (model->target &&
		               route->ops->readlink(route, &found.handle, &target, &ignored) == 0 &&
		               strcmp(target, model->target) != 0);
		free(target);
	}
	return is_anothers ? -EEXIST : replay_fail_unknown(error);
}

int replay_judge_create(const struct proto_route *route, const struct proto_open *request,
                        struct proto_file *file, nfsc_error *error)
{
	int result;

	if (error->code != EEXIST)
		return error_result(error->code);
	if (request->flags & NFSC_EXCLUSIVE)
		return replay_fail_unknown(error);
	result = proto_lookup(route, request->where, file, error);
	/* What our first try made is an empty file; anything else was there before. */
	if (result == 0 && (file->attrs.type != NFSC_TYPE_FILE || file->attrs.size > 0))
		return fail_errno(error, EEXIST);
	return result;
}

int replay_judge_move(const struct proto_file *source, const struct proto_file *found,
                      bool were_handles_renewed, nfsc_error *error)
{
	if (found && handle_equals(&found->handle, &source->handle))
		return 0;
	/* A name that another file has cannot have been ours; but one file may have two handles. */
	if (found && fileids_differ(&found->attrs, &source->attrs) && error->code == EEXIST &&
	    !were_handles_renewed)
		return -EEXIST;
	return replay_fail_unknown(error);
}
