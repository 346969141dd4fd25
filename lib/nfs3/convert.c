#include "nfs3/convert.h"

#include "base/clock.h"
#include "base/error.h"
#include "proto/change.h"

#include <string.h>

nfsc_time time_from_wire(nfstime3 time)
{
	return (nfsc_time){.seconds = time.seconds,
	                   .nanoseconds = LESSER(time.nseconds, SECOND - 1)};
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
	return (nfsc_space){.total_bytes = wire->tbytes,
	                    .free_bytes = wire->fbytes,
	                    .available_bytes = wire->abytes,
	                    .total_files = wire->tfiles,
	                    .free_files = wire->ffiles,
	                    .available_files = wire->afiles,
	                    .steady_seconds = wire->invarsec};
}

nfsc_limits limits_from_wire(const FSINFO3resok *wire)
{
	return (nfsc_limits){.read_max = wire->rtmax,
	                     .read_preferred = wire->rtpref,
	                     .read_multiple = wire->rtmult,
	                     .write_max = wire->wtmax,
	                     .write_preferred = wire->wtpref,
	                     .write_multiple = wire->wtmult,
	                     .list_preferred = wire->dtpref,
	                     .properties = wire->properties,
	                     .file_size_max = wire->maxfilesize,
	                     .time_delta = time_from_wire(wire->time_delta)};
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
	if (time.seconds < 0 || time.seconds > UINT32_MAX)
		return FAIL(error, EOVERFLOW, "NFSv3 cannot hold a time before 1970 or after 2106");
	*wire = (nfstime3){.seconds = (u_int)time.seconds, .nseconds = (u_int)time.nanoseconds};
	return 0;
}

static int set_time_to_wire(bool given, bool now, nfsc_time time, set_time *wire, nfsc_error *error)
{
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
	if ((result = change_check(change, guard != NULL, error)) < 0)
		return result;
	wire->mode =
		(set_uint32){.set = !!(set & NFSC_SET_MODE), .set_uint32_u.value = change->mode};
	wire->uid = (set_uint32){.set = !!(set & NFSC_SET_UID), .set_uint32_u.value = change->uid};
	wire->gid = (set_uint32){.set = !!(set & NFSC_SET_GID), .set_uint32_u.value = change->gid};
	wire->size =
		(set_uint64){.set = !!(set & NFSC_SET_SIZE), .set_uint64_u.value = change->size};
	if ((result = set_time_to_wire(set & NFSC_SET_ATIME, set & NFSC_SET_ATIME_NOW,
	                               change->atime, &wire->atime, error)) < 0 ||
	    (result = set_time_to_wire(set & NFSC_SET_MTIME, set & NFSC_SET_MTIME_NOW,
	                               change->mtime, &wire->mtime, error)) < 0)
		return result;
	if (guard && guard->check)
		return time_to_wire(change->if_ctime, &guard->sattrguard3_u.ctime, error);
	return 0;
}

mknoddata3 device_to_wire(uint32_t type, uint32_t major, uint32_t minor, const sattr3 *attrs)
{
	mknoddata3 wire = {.type = (ftype3)type};

	if (type == NFSC_TYPE_BLOCK || type == NFSC_TYPE_CHAR)
		wire.mknoddata3_u.device =
			(devicedata3){.attrs = *attrs, .spec = {.major = major, .minor = minor}};
	else
		wire.mknoddata3_u.attrs = *attrs;
	return wire;
}

diropargs3 name_to_wire(struct proto_name where)
{
	return (diropargs3){.dir = *where.directory,
	                    .name = {.bytes = where.name.name, .size = (u_int)where.name.length}};
}

struct proto_file created_from_wire(const CREATE3resok *wire)
{
	struct proto_file file = {.attrs = attrs_from_optional(&wire->attrs)};

	if (wire->object.present)
		file.handle = wire->object.post_op_fh3_u.handle;
	return file;
}

int target_from_wire(nfspath3 wire, char target[XDR_PATH_MAX + 1], nfsc_error *error)
{
	if (xdr_text_has(wire, '\0'))
		return FAIL_MALFORMED(error, "a link's target holds a NUL");
	memcpy(target, wire.bytes, wire.size);
	target[wire.size] = '\0';
	return 0;
}
