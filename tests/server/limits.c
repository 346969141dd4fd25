/* FSSTAT, FSINFO and PATHCONF. */
#include "server.h"

#include <limits.h>
#include <sys/statvfs.h>

enum { BLOCK = 4096, ALL_PROPERTIES = 0x1b, LINKS_MAX = 32000 };

status nfs_fsstat(struct call *call, struct buffer *out)
{
	struct statvfs space;
	if (fstatvfs(call->object.node->fd, &space) != 0)
		return status_of(-1);
	put_post_op(out, call, &call->object);
	put64(out, (uint64_t)space.f_blocks * space.f_frsize);
	put64(out, (uint64_t)space.f_bfree * space.f_frsize);
	put64(out, (uint64_t)space.f_bavail * space.f_frsize);
	put64(out, space.f_files);
	put64(out, space.f_ffree);
	put64(out, space.f_favail);
	put32(out, 0);
	return STATUS_OK;
}

status nfs_fsinfo(struct call *call, struct buffer *out)
{
	const struct plan *plan = &call->plan;
	uint64_t read_max = plan_number(plan, DO_RTMAX, TRANSFER_MAX);
	uint64_t write_max = plan_number(plan, DO_WTMAX, TRANSFER_MAX);
	uint64_t delta = plan_number(plan, DO_DELTA, plan_has(plan, DO_SECONDS) ? NANOSECONDS : 1);
	put_post_op(out, call, &call->object);
	put32(out, (uint32_t)read_max);
	put32(out, (uint32_t)plan_number(plan, DO_RTPREF, read_max));
	put32(out, BLOCK);
	put32(out, (uint32_t)write_max);
	put32(out, (uint32_t)plan_number(plan, DO_WTPREF, write_max));
	put32(out, BLOCK);
	put32(out, (uint32_t)plan_number(plan, DO_DTPREF, 65536));
	put64(out, INT64_MAX);
	put32(out, (uint32_t)(delta / NANOSECONDS));
	put32(out, (uint32_t)(delta % NANOSECONDS));
	put32(out, ALL_PROPERTIES);
	return STATUS_OK;
}

status nfs_pathconf(struct call *call, struct buffer *out)
{
	put_post_op(out, call, &call->object);
	put32(out, LINKS_MAX);
	put32(out, (uint32_t)plan_number(&call->plan, DO_NAME_MAX, NAME_MAX));
	put32(out, !plan_has(&call->plan, DO_NAME_MAX)); /* no_trunc */
	put32(out, true);                                /* chown_restricted */
	put32(out, false);                               /* case_insensitive */
	put32(out, true);                                /* case_preserving */
	return STATUS_OK;
}
