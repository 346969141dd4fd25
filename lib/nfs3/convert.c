#include "nfs3/convert.h"

#include "base/clock.h"
#include "base/error.h"

#include <string.h>

enum { MODE_BITS = 07777, ALL_CHANGES = 2 * NFSC_SET_IF_CTIME - 1 };

nfsc_time time_from_wire(nfstime3 time)
{
	return (nfsc_time){time.seconds, LESSER(time.nseconds, SECOND - 1)};
}

nfsc_attrs attrs_from_wire(const fattr3 *wire)
{
	return (nfsc_attrs){.type = wire->type <= NFSC_TYPE_FIFO ? wire->type : 0,
	                    .mode = wire->mode & MODE_BITS,
	                    .nlink = wire->nlink,
	                    .uid = wire->uid,
	                    .gid = wire->gid,
	                    .major = wire->rdev.major,
	                    .minor = wire->rdev.minor,
	                    .size = LESSER(wire->size, INT64_MAX),
	                    .used = wire->used,
	                    .fsid = wire->fsid,
	                    .fileid = wire->fileid,
	                    .atime = time_from_wire(wire->atime),
	                    .mtime = time_from_wire(wire->mtime),
	                    .ctime = time_from_wire(wire->ctime)};
}

nfsc_attrs attrs_from_optional(const post_op_attr *wire)
{
	return wire->present ? attrs_from_wire(&wire->post_op_attr_u.attrs) : (nfsc_attrs){0};
}

nfsc_nfs3_wcc wcc_from_wire(const wcc_data *wire)
{
	const wcc_attr *before = &wire->before.pre_op_attr_u.attrs;
	nfsc_nfs3_wcc wcc = {.after = attrs_from_optional(&wire->after)};

	if (wire->before.present) {
		wcc.has_before = true;
		wcc.size_before = before->size;
		wcc.mtime_before = time_from_wire(before->mtime);
		wcc.ctime_before = time_from_wire(before->ctime);
	}
	return wcc;
}

nfsc_space space_from_wire(const FSSTAT3resok *wire)
{
	return (nfsc_space){wire->tbytes, wire->fbytes, wire->abytes,   wire->tfiles,
	                    wire->ffiles, wire->afiles, wire->invarsec, {0}};
}

nfsc_limits limits_from_wire(const FSINFO3resok *wire)
{
	return (nfsc_limits){wire->rtmax,
	                     wire->rtpref,
	                     wire->rtmult,
	                     wire->wtmax,
	                     wire->wtpref,
	                     wire->wtmult,
	                     wire->dtpref,
	                     wire->properties,
	                     wire->maxfilesize,
	                     time_from_wire(wire->time_delta),
	                     {0}};
}

nfsc_pathconf pathconf_from_wire(const PATHCONF3resok *wire)
{
	return (nfsc_pathconf){.link_max = wire->linkmax,
	                       .name_max = wire->name_max,
	                       .no_truncation = wire->no_trunc != 0,
	                       .chown_restricted = wire->chown_restricted != 0,
	                       .case_insensitive = wire->case_insensitive != 0,
	                       .case_preserving = wire->case_preserving != 0};
}

static int time_to_wire(nfsc_time time, nfstime3 *wire, nfsc_error *error)
{
	if (time.nanoseconds < 0 || time.nanoseconds >= SECOND)
		return FAIL_USAGE(error, "a time's nanoseconds are out of range");
	if (time.seconds < 0 || time.seconds > UINT32_MAX)
		return FAIL(error, EOVERFLOW, "NFSv3 cannot hold a time before 1970 or after 2106");
	*wire = (nfstime3){(u_int)time.seconds, (u_int)time.nanoseconds};
	return 0;
}

static int set_time_to_wire(bool given, bool now, nfsc_time time, set_time *wire, nfsc_error *error)
{
	if (given && now)
		return FAIL_USAGE(error, "a time cannot be both given and the server's");
	wire->how = given ? SET_TO_CLIENT_TIME : now ? SET_TO_SERVER_TIME : DONT_CHANGE;
	return given ? time_to_wire(time, &wire->set_time_u.time, error) : 0;
}

int change_to_wire(const nfsc_change *change, sattr3 *wire, sattrguard3 *guard, nfsc_error *error)
{
	uint32_t set = change ? change->set : 0;
	int result;

	*wire = (sattr3){0};
	if (guard)
		guard->check = (set & NFSC_SET_IF_CTIME) != 0;
	if (!change)
		return 0;
	if (set > ALL_CHANGES || ((set & NFSC_SET_IF_CTIME) && !guard) ||
	    ((set & NFSC_SET_MODE) && change->mode > MODE_BITS) ||
	    ((set & NFSC_SET_SIZE) && change->size > INT64_MAX))
		return FAIL_USAGE(error,
		                  "a change has an unknown bit, or a mode or size out of range");
	wire->mode = (set_uint32){(set & NFSC_SET_MODE) != 0, {change->mode}};
	wire->uid = (set_uint32){(set & NFSC_SET_UID) != 0, {change->uid}};
	wire->gid = (set_uint32){(set & NFSC_SET_GID) != 0, {change->gid}};
	wire->size = (set_uint64){(set & NFSC_SET_SIZE) != 0, {change->size}};
	if ((result = set_time_to_wire(set & NFSC_SET_ATIME, set & NFSC_SET_ATIME_NOW,
	                               change->atime, &wire->atime, error)) < 0 ||
	    (result = set_time_to_wire(set & NFSC_SET_MTIME, set & NFSC_SET_MTIME_NOW,
	                               change->mtime, &wire->mtime, error)) < 0)
		return result;
	if (guard && guard->check)
		return time_to_wire(change->if_ctime, &guard->sattrguard3_u.ctime, error);
	return 0;
}

int device_to_wire(uint32_t type, specdata3 numbers, const sattr3 *attrs, mknoddata3 *wire,
                   nfsc_error *error)
{
	if (type == NFSC_TYPE_BLOCK || type == NFSC_TYPE_CHAR)
		wire->mknoddata3_u.device = (devicedata3){*attrs, numbers};
	else if (type == NFSC_TYPE_SOCKET || type == NFSC_TYPE_FIFO)
		wire->mknoddata3_u.attrs = *attrs;
	else
		return FAIL_USAGE(error, "only a device, a socket or a FIFO can be made so");
	wire->type = (ftype3)type;
	return 0;
}

int target_from_wire(nfspath3 wire, char target[XDR_PATH_MAX + 1], nfsc_error *error)
{
	if (xdr_text_has(wire, '\0'))
		return FAIL_MALFORMED(error, "a link's target holds a NUL");
	memcpy(target, wire.bytes, wire.size);
	target[wire.size] = '\0';
	return 0;
}
