#include "request.h"

#include "../common/report.h"
#include "base/hash.h"
#include "mount.h"

#include <errno.h>
#include <stdlib.h>

/* As many groups as a call carries. */
enum { GROUPS_MAX = 16, LOG_LINES_PER_SECOND = 10 };

/* Where the groups cannot be read, the call goes without them. */
static bool take_identity(struct request *request, fuse_req_t fuse)
{
	const struct fuse_ctx *caller = fuse_req_ctx(fuse);
	uint32_t ids[2 + GROUPS_MAX] = {caller->uid, caller->gid};
	int found = fuse_req_getgroups(fuse, GROUPS_MAX, ids + 2);
	size_t count = (size_t)LESSER(GREATER(found, 0), GROUPS_MAX);

	request->observation.identity = hash_bytes(0, ids, (2 + count) * sizeof *ids);
	request->client = nfsc_view_as(mount.client, ids[0], ids[1], ids + 2, count, NULL);
	return request->client != NULL;
}

static void release_client(struct request *request)
{
	if (request->client != mount.client)
		nfsc_free(request->client);
}

static bool begin(struct request *request, fuse_req_t fuse, fuse_ino_t id, enum wait_kind kind)
{
	if (!watcher_add(&request->wait, fuse, kind)) {
		release_client(request);
		fuse_reply_err(fuse, ENOMEM);
		return false;
	}
	request->inode = inode_of(id);
	request->node = inode_node(request->inode);
	request->observation.started_at = request->wait.began_at;
	request->error.code = 0;
	return true;
}

bool request_begin(struct request *request, fuse_req_t fuse, fuse_ino_t id, enum wait_kind kind)
{
	request->client = mount.client;
	request->observation.identity = 0;
	if (!mount.settings.allows_others || take_identity(request, fuse))
		return begin(request, fuse, id, kind);
	fuse_reply_err(fuse, ENOMEM);
	return false;
}

bool request_begin_on_open(struct request *request, fuse_req_t fuse, fuse_ino_t id,
                           enum wait_kind kind)
{
	request->client = NULL;
	request->observation.identity = 0;
	return begin(request, fuse, id, kind);
}

fuse_req_t request_take(struct request *request)
{
	return watcher_take(&request->wait);
}

/* These are about the connection, and would mislead a program that gets them from a file. */
static int errno_for_program(int code)
{
	switch (code) {
	case EPROTO:
	case ECANCELED:
	case ENOTCONN:
	case ECONNREFUSED:
	case ECONNRESET:
	case EHOSTUNREACH:
	case ENETUNREACH:
		return EIO;
	default:
		return code;
	}
}

static bool is_worth_logging(const nfsc_error *error)
{
	if (error->code == EINTR || error->code == ENOENT)
		return false;
	return report_is_verbose() || errno_for_program(error->code) == EIO ||
	       error->kind == NFSC_KIND_UNREACHABLE || error->kind == NFSC_KIND_NO_SPACE ||
	       error->code == ENOMEM || (*error->hint && error->code != ENOTSUP);
}

void log_failure(const nfsc_node *node, const nfsc_error *error)
{
	static _Atomic int64_t present_second;
	static atomic_int lines;
	int64_t second = clock_now() / SECOND;

	if (!is_worth_logging(error))
		return;
	if (atomic_exchange(&present_second, second) != second)
		lines = 0;
	if (++lines <= LOG_LINES_PER_SECOND || report_is_verbose())
		report_passing_error(nfsc_node_path(node), error);
}

void request_reply(struct request *request, int64_t result)
{
	fuse_req_t fuse = watcher_take(&request->wait);

	if (fuse && result == -ESTALE)
		inode_drop_attrs(request->inode);
	if (fuse)
		fuse_reply_err(fuse, result < 0 ? errno_for_program((int)-result) : 0);
}

void request_end(struct request *request, int64_t result)
{
	if (result < 0 && request->error.code == -result)
		log_failure(request->node, &request->error);
	request_reply(request, result);
	nfsc_node_unref(request->node);
	release_client(request);
	watcher_remove(&request->wait);
}

int request_result(const struct request *request, const void *pointer)
{
	return pointer ? 0 : -GREATER(request->error.code, 1);
}

int request_pause(const struct request *request)
{
	table_wait(10 * MILLISECOND);
	return request->wait.is_interrupted ? -EINTR : 0;
}
