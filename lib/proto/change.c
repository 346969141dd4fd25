#include "proto/change.h"

#include "base/clock.h"
#include "base/error.h"
#include "proto/hints.h"
#include "proto/replay.h"

enum {
	ALL_CHANGES = 2 * NFSC_SET_IF_CTIME - 1,
	OWNER = NFSC_SET_UID | NFSC_SET_GID,
	TIMES = NFSC_SET_ATIME | NFSC_SET_MTIME | NFSC_SET_ATIME_NOW | NFSC_SET_MTIME_NOW,
	SET_ID_BITS = 06000,
	NOBODY = 65534
};

static bool is_bad_time(bool is_given, nfsc_time time)
{
	return is_given && (time.nanoseconds < 0 || time.nanoseconds >= SECOND);
}

int change_check(const nfsc_change *change, bool may_guard, nfsc_error *error)
{
	uint32_t set = change->set;

	if (set > ALL_CHANGES || ((set & NFSC_SET_IF_CTIME) && !may_guard) ||
	    ((set & NFSC_SET_MODE) && change->mode > MODE_BITS) ||
	    ((set & NFSC_SET_SIZE) && change->size > INT64_MAX))
		return FAIL_USAGE(error,
		                  "a change has an unknown bit, or a mode or size out of range");
	if (((set & NFSC_SET_ATIME) && (set & NFSC_SET_ATIME_NOW)) ||
	    ((set & NFSC_SET_MTIME) && (set & NFSC_SET_MTIME_NOW)))
		return FAIL_USAGE(error, "a time cannot be both given and the server's");
	if (is_bad_time(set & NFSC_SET_ATIME, change->atime) ||
	    is_bad_time(set & NFSC_SET_MTIME, change->mtime) ||
	    is_bad_time(set & NFSC_SET_IF_CTIME, change->if_ctime))
		return FAIL_USAGE(error, "a time's nanoseconds are out of range");
	if (((set & NFSC_SET_UID) && change->uid == NFSC_ID_UNKNOWN) ||
	    ((set & NFSC_SET_GID) && change->gid == NFSC_ID_UNKNOWN)) {
		error_format(error, EINVAL, "the owner or group has no account on this machine");
		error_hint(error, "NFSv4 gave it as a name; add that account here, or have the "
		                  "server send numbers");
		return -EINVAL;
	}
	return 0;
}

int special_type_check(uint32_t type, nfsc_error *error)
{
	if (type == NFSC_TYPE_BLOCK || type == NFSC_TYPE_CHAR || type == NFSC_TYPE_SOCKET ||
	    type == NFSC_TYPE_FIFO)
		return 0;
	return FAIL_USAGE(error, "only a device, a socket or a FIFO can be made so");
}

/* A new owner or size clears the set-ID bits, and a new size the times: those must come after. */
static uint32_t changes_for_later(const nfsc_change *change)
{
	bool clears_mode = (change->set & (OWNER | NFSC_SET_SIZE)) &&
	                   (change->set & NFSC_SET_MODE) && (change->mode & SET_ID_BITS);

	if (clears_mode)
		return change->set & (NFSC_SET_MODE | TIMES);
	return change->set & NFSC_SET_SIZE ? change->set & TIMES : 0;
}

/* Servers number nobody as -2, in 16 or 32 bits. */
static bool is_nobody(uint32_t id)
{
	return id == NOBODY || id == UINT32_MAX - 1;
}

static int fail_owner(const struct proto_route *route, const char *which, uint32_t wanted,
                      uint32_t now, nfsc_error *error)
{
	error_format(error, EPERM, "the server accepted the %s %u, but it is now %u", which, wanted,
	             now);
	if (is_nobody(now) && (wanted == 0 || proto_may_squash(route)))
		error_hint(error, "the export seems to squash root to nobody; to keep owners, it "
		                  "needs no_root_squash");
	else
		error_hint(error, "the server, or its file system, may not keep owners and groups");
	return -EPERM;
}

static int check_outcome(const struct proto_route *route, const nfsc_change *change,
                         const nfsc_attrs *now, nfsc_error *error)
{
	if ((change->set & NFSC_SET_UID) && now->uid != change->uid)
		return fail_owner(route, "owner", change->uid, now->uid, error);
	if ((change->set & NFSC_SET_GID) && now->gid != change->gid)
		return fail_owner(route, "group", change->gid, now->gid, error);
	if (!(change->set & NFSC_SET_MODE) || now->mode == change->mode ||
	    now->type == NFSC_TYPE_SYMLINK)
		return 0;
	error_format(error, EPERM, "the server accepted the mode %04o, but it is now %04o",
	             change->mode, now->mode);
	error_hint(error, (now->mode | 02000) == change->mode
	                          ? "only a member of the file's group may set its set-group-ID bit"
	                          : "the server, or its file system, may not keep modes");
	return -EPERM;
}

/* Servers report success for what they ignore or alter, so the attributes have the last word. */
static int apply_part(const struct proto_route *route, const nfsc_handle *handle, void *state,
                      const nfsc_change *change, nfsc_attrs *after, nfsc_error *error)
{
	bool replayed = false;
	int result = route->ops->setattr(route, handle, state, change, after, &replayed, error);

	if (result < 0)
		return replayed ? replay_judge_setattr(route, error) : result;
	if (!(change->set & (OWNER | NFSC_SET_MODE)))
		return 0;
	if (after->type == 0 && (result = route->ops->getattr(route, handle, after, error)) < 0)
		return result;
	return check_outcome(route, change, after, error);
}

int change_apply(const struct proto_route *route, const nfsc_handle *handle, void *state,
                 const nfsc_change *change, nfsc_attrs *after, nfsc_error *error)
{
	nfsc_change first = *change, second = *change;
	int result;

	second.set = changes_for_later(change);
	first.set &= ~second.set;
	after->type = 0;
	result = apply_part(route, handle, state, &first, after, error);
	return result < 0 || !second.set ? result
	                                 : apply_part(route, handle, state, &second, after, error);
}
