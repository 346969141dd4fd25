/* Extended attributes. */
#include "mount.h"
#include "operations.h"
#include "request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/xattr.h>

/*
 * ls asks about each file's ACL, and the kernel about its capabilities before each write. Those
 * cost no call, and after ENOSYS the kernel stops asking.
 */
static bool begin(struct request *request, fuse_req_t fuse, fuse_ino_t id, const char *name)
{
	if (mount.version >= 42 && (!name || strncmp(name, "user.", strlen("user.")) == 0))
		return request_begin(request, fuse, id, WAIT_PLAIN);
	fuse_reply_err(fuse, mount.version >= 42 ? EOPNOTSUPP : ENOSYS);
	return false;
}

/* Frees `bytes`, which is NULL after a failure. With no room, the program asks for the size. */
static void end_with(struct request *request, char *bytes, size_t size, size_t room)
{
	int result = request_result(request, bytes);

	if (bytes && room == 0)
		fuse_reply_xattr(request_take(request), size);
	else if (bytes && size <= room)
		fuse_reply_buf(request_take(request), bytes, size);
	else if (bytes)
		result = -ERANGE;
	free(bytes);
	request_end(request, result);
}

void serve_getxattr(fuse_req_t fuse, fuse_ino_t id, const char *name, size_t room)
{
	struct request request;
	size_t size = 0;
	char *value;

	if (!begin(&request, fuse, id, name))
		return;
	value = nfsc_get_xattr(request.client, request.node, "", NFSC_NOFOLLOW, name, &size,
	                       &request.error);
	end_with(&request, value, size, room);
}

void serve_listxattr(fuse_req_t fuse, fuse_ino_t id, size_t room)
{
	struct request request;
	size_t size = 0;
	char *names;

	if (!begin(&request, fuse, id, NULL))
		return;
	names = nfsc_list_xattrs(request.client, request.node, "", NFSC_NOFOLLOW, &request.error);
	while (names && names[size])
		size += strlen(names + size) + 1;
	end_with(&request, names, size, room);
}

static void end_change(struct request *request, int result)
{
	inode_note_change(request->inode);
	request_end(request, result);
}

void serve_setxattr(fuse_req_t fuse, fuse_ino_t id, const char *name, const char *value,
                    size_t size, int flags)
{
	uint32_t how = NFSC_NOFOLLOW | (flags & XATTR_CREATE ? NFSC_XATTR_CREATE : 0) |
	               (flags & XATTR_REPLACE ? NFSC_XATTR_REPLACE : 0);
	struct request request;

	if (begin(&request, fuse, id, name))
		end_change(&request, nfsc_set_xattr(request.client, request.node, "", how, name,
		                                    value, size, &request.error));
}

void serve_removexattr(fuse_req_t fuse, fuse_ino_t id, const char *name)
{
	struct request request;

	if (begin(&request, fuse, id, name))
		end_change(&request, nfsc_remove_xattr(request.client, request.node, "",
		                                       NFSC_NOFOLLOW, name, &request.error));
}
