#include "nfs4/attrs.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/macros.h"

#define FIELD(type, member)                                                                        \
	{                                                                                          \
		.codec = (xdrproc_t)xdr_##type, .at = offsetof(struct nfs4_attrs, member)          \
	}

static const struct field {
	xdrproc_t codec;
	size_t at;
} fields[64] = {
	[ATTR_TYPE] = FIELD(u_int, type),
	[ATTR_SIZE] = FIELD(uint64_t, size),
	[ATTR_LINK_SUPPORT] = FIELD(bool, link_support),
	[ATTR_SYMLINK_SUPPORT] = FIELD(bool, symlink_support),
	[ATTR_FSID] = FIELD(fsid4, fsid),
	[ATTR_LEASE_TIME] = FIELD(u_int, lease_time),
	[ATTR_RDATTR_ERROR] = FIELD(u_int, rdattr_error),
	[ATTR_CANSETTIME] = FIELD(bool, cansettime),
	[ATTR_CASE_INSENSITIVE] = FIELD(bool, case_insensitive),
	[ATTR_CASE_PRESERVING] = FIELD(bool, case_preserving),
	[ATTR_CHOWN_RESTRICTED] = FIELD(bool, chown_restricted),
	[ATTR_FILEHANDLE] = FIELD(nfs_fh4, filehandle),
	[ATTR_FILEID] = FIELD(uint64_t, fileid),
	[ATTR_FILES_AVAIL] = FIELD(uint64_t, files_avail),
	[ATTR_FILES_FREE] = FIELD(uint64_t, files_free),
	[ATTR_FILES_TOTAL] = FIELD(uint64_t, files_total),
	[ATTR_HOMOGENEOUS] = FIELD(bool, homogeneous),
	[ATTR_MAXFILESIZE] = FIELD(uint64_t, maxfilesize),
	[ATTR_MAXLINK] = FIELD(u_int, maxlink),
	[ATTR_MAXNAME] = FIELD(u_int, maxname),
	[ATTR_MAXREAD] = FIELD(uint64_t, maxread),
	[ATTR_MAXWRITE] = FIELD(uint64_t, maxwrite),
	[ATTR_MODE] = FIELD(u_int, mode),
	[ATTR_NO_TRUNC] = FIELD(bool, no_trunc),
	[ATTR_NUMLINKS] = FIELD(u_int, numlinks),
	[ATTR_OWNER] = FIELD(name4, owner),
	[ATTR_OWNER_GROUP] = FIELD(name4, owner_group),
	[ATTR_RAWDEV] = FIELD(specdata4, rawdev),
	[ATTR_SPACE_AVAIL] = FIELD(uint64_t, space_avail),
	[ATTR_SPACE_FREE] = FIELD(uint64_t, space_free),
	[ATTR_SPACE_TOTAL] = FIELD(uint64_t, space_total),
	[ATTR_SPACE_USED] = FIELD(uint64_t, space_used),
	[ATTR_TIME_ACCESS] = FIELD(nfstime4, time_access),
	[ATTR_TIME_ACCESS_SET] = FIELD(settime4, time_access_set),
	[ATTR_TIME_DELTA] = FIELD(nfstime4, time_delta),
	[ATTR_TIME_METADATA] = FIELD(nfstime4, time_metadata),
	[ATTR_TIME_MODIFY] = FIELD(nfstime4, time_modify),
	[ATTR_TIME_MODIFY_SET] = FIELD(settime4, time_modify_set),
};

/* Values follow each other in the order of their bits, so an unknown one hides those after it. */
static bool code_values(XDR *xdr, struct nfs4_attrs *attrs)
{
	for (size_t bit = 0; bit < COUNT_OF(fields); bit++)
		if ((attrs->mask >> bit & 1) &&
		    !(fields[bit].codec && fields[bit].codec(xdr, (char *)attrs + fields[bit].at)))
			return false;
	return true;
}

void nfs4_decode_data(XDR *xdr, data4 data)
{
	xdrmem_create(xdr, (char *)data.bytes, data.size, XDR_DECODE);
}

bool nfs4_attrs_decode(const fattr4 *wire, struct nfs4_attrs *attrs)
{
	XDR xdr;

	*attrs = (struct nfs4_attrs){.mask = wire->mask};
	if (wire->mask == ATTR(ACL) || wire->mask == ATTR(FS_LOCATIONS)) {
		attrs->list = wire->values;
		return true;
	}
	nfs4_decode_data(&xdr, wire->values);
	return code_values(&xdr, attrs);
}

fattr4 nfs4_attrs_encode(const struct nfs4_attrs *attrs, struct nfs4_values *room)
{
	struct nfs4_attrs copy = *attrs;
	XDR xdr;

	/* There is room for all that can be set. */
	xdrmem_create(&xdr, (char *)room->words, sizeof room->words, XDR_ENCODE);
	code_values(&xdr, &copy);
	return (fattr4){.mask = attrs->mask,
	                .values = {.bytes = (char *)room->words, .size = xdr_getpos(&xdr)}};
}

nfsc_time nfs4_time_from_wire(nfstime4 time)
{
	return (nfsc_time){.seconds = time.seconds,
	                   .nanoseconds = LESSER(time.nseconds, SECOND - 1)};
}

nfstime4 nfs4_time_to_wire(nfsc_time time)
{
	return (nfstime4){.seconds = time.seconds, .nseconds = (u_int)time.nanoseconds};
}

nfsc_attrs nfs4_attrs_to_public(const struct nfs4_attrs *attrs)
{
	const bitmap4 required = ATTR(TYPE) | ATTR(SIZE);
	uint64_t minor = attrs->fsid.minor;

	if ((attrs->mask & required) != required || attrs->type > NFSC_TYPE_FIFO)
		return (nfsc_attrs){0};
	return (nfsc_attrs){.type = attrs->type,
	                    .mode = attrs->mode & 07777,
	                    .nlink = attrs->mask & ATTR(NUMLINKS) ? attrs->numlinks : 1,
	                    .uid = attrs->uid,
	                    .gid = attrs->gid,
	                    .major = attrs->rawdev.major,
	                    .minor = attrs->rawdev.minor,
	                    .size = LESSER(attrs->size, INT64_MAX),
	                    /* Without it the file must not pass for one large hole. */
	                    .used = attrs->mask & ATTR(SPACE_USED) ? attrs->space_used
	                                                           : attrs->size,
	                    .fsid = attrs->fsid.major ^ (minor << 32 | minor >> 32),
	                    .fileid = attrs->fileid,
	                    .atime = nfs4_time_from_wire(attrs->time_access),
	                    .mtime = nfs4_time_from_wire(attrs->time_modify),
	                    .ctime = nfs4_time_from_wire(attrs->time_metadata)};
}

int nfs4_attrs_require(const struct nfs4_attrs *wire, nfsc_attrs *attrs, nfsc_error *error)
{
	*attrs = nfs4_attrs_to_public(wire);
	return attrs->type != 0 ? 0
	                        : FAIL_MALFORMED(error, "a file has no size, or an unknown type");
}

static settime4 time_to_set(bool is_given, nfsc_time time)
{
	return (settime4){.how = is_given ? SET_TO_CLIENT_TIME4 : SET_TO_SERVER_TIME4,
	                  .settime4_u.time = nfs4_time_to_wire(time)};
}

struct nfs4_attrs nfs4_attrs_from_change(const nfsc_change *change)
{
	uint32_t set = change->set;

	return (struct nfs4_attrs){
		.mask = (set & NFSC_SET_SIZE ? ATTR(SIZE) : 0) |
	                (set & NFSC_SET_MODE ? ATTR(MODE) : 0) |
	                (set & (NFSC_SET_ATIME | NFSC_SET_ATIME_NOW) ? ATTR(TIME_ACCESS_SET) : 0) |
	                (set & (NFSC_SET_MTIME | NFSC_SET_MTIME_NOW) ? ATTR(TIME_MODIFY_SET) : 0),
		.size = change->size,
		.mode = change->mode,
		.time_access_set = time_to_set(set & NFSC_SET_ATIME, change->atime),
		.time_modify_set = time_to_set(set & NFSC_SET_MTIME, change->mtime)};
}
