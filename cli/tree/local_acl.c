/* ACLs and extended attributes of local files. */
#include "local.h"

#include "../common/acl_text.h"
#include "../common/failure.h"

#include <acl/libacl.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/acl.h>
#include <unistd.h>
#ifdef HAVE_SYS_XATTR_H
#include <sys/xattr.h>
#endif

/* Linux's limit on a value, and on a list of names. */
enum { XATTR_MAX = 64 * 1024 };

static const acl_tag_t tags[] = {[NFSC_ACE_OWNER] = ACL_USER_OBJ,
                                 [NFSC_ACE_USER] = ACL_USER,
                                 [NFSC_ACE_OWNING_GROUP] = ACL_GROUP_OBJ,
                                 [NFSC_ACE_GROUP] = ACL_GROUP,
                                 [NFSC_ACE_MASK] = ACL_MASK,
                                 [NFSC_ACE_OTHER] = ACL_OTHER};
/* In the order of a mode's bits. */
static const acl_perm_t permissions[] = {ACL_EXECUTE, ACL_WRITE, ACL_READ};

/* These calls take only paths. One through /proc cannot be led elsewhere by a symlink. */
struct held_file {
	int fd;
	bool is_directory;
	char *path;
};

/* False on failure, with errno set. Release it in either case. */
static bool hold(struct place place, struct held_file *file)
{
	char by_descriptor[32];
	struct stat status;

	*file = (struct held_file){.fd = local_open_fd(place, FOR_SEARCH | O_NOFOLLOW, 0)};
	if (file->fd < 0 || fstat(file->fd, &status) < 0)
		return false;
	errno = ENOTSUP;
	if (S_ISLNK(status.st_mode))
		return false;
	file->is_directory = S_ISDIR(status.st_mode);
	snprintf(by_descriptor, sizeof by_descriptor, "/proc/self/fd/%d", file->fd);
	file->path = access(by_descriptor, F_OK) == 0 ? strdup(by_descriptor) : local_path(place);
	return file->path != NULL;
}

static void release(const struct held_file *file)
{
	if (file->fd >= 0)
		close(file->fd);
	free(file->path);
}

static bool read_entry(acl_entry_t from, nfsc_ace *to)
{
	acl_permset_t set;
	acl_tag_t tag;

	if (acl_get_tag_type(from, &tag) < 0 || acl_get_permset(from, &set) < 0)
		return false;
	for (to->who = NFSC_ACE_OWNER; to->who < NFSC_ACE_OTHER && tags[to->who] != tag;)
		to->who++;
	for (unsigned bit = 0; bit < 3; bit++)
		to->rights |= (uint32_t)(acl_get_perm(set, permissions[bit]) > 0) << bit;
	if (tag != ACL_USER && tag != ACL_GROUP)
		return true;

	id_t *id = acl_get_qualifier(from);

	if (!id)
		return false;
	to->id = *id;
	acl_free(id);
	return true;
}

/* libacl sorts the entries as the library does. */
static bool append(nfsc_acl *to, acl_t from, uint32_t flags)
{
	acl_entry_t entry;

	for (int which = ACL_FIRST_ENTRY; from && acl_get_entry(from, which, &entry) > 0;
	     which = ACL_NEXT_ENTRY) {
		to->entries[to->count].flags = flags;
		if (!read_entry(entry, &to->entries[to->count++]))
			return false;
	}
	return true;
}

static nfsc_acl *from_libacl(acl_t own, acl_t inherited)
{
	size_t count = (size_t)acl_entries(own) + (inherited ? (size_t)acl_entries(inherited) : 0);
	nfsc_acl *acl = calloc(1, sizeof *acl + count * sizeof(nfsc_ace));

	if (!acl)
		return NULL;
	*acl = (nfsc_acl){.model = NFSC_ACL_POSIX, .entries = (nfsc_ace *)(acl + 1)};
	if (append(acl, own, 0) && append(acl, inherited, NFSC_ACE_DEFAULT))
		return acl;
	free(acl);
	return NULL;
}

nfsc_acl *local_get_acl(struct place place, nfsc_error *error)
{
	struct held_file file;
	acl_t own = hold(place, &file) ? acl_get_file(file.path, ACL_TYPE_ACCESS) : NULL;
	acl_t inherited =
		own && file.is_directory ? acl_get_file(file.path, ACL_TYPE_DEFAULT) : NULL;
	nfsc_acl *acl =
		own && (inherited || !file.is_directory) ? from_libacl(own, inherited) : NULL;

	local_result(acl != NULL, "cannot get the ACL", error);
	acl_free(inherited);
	acl_free(own);
	release(&file);
	return acl;
}

static bool write_entry(acl_t *to, const nfsc_ace *from)
{
	acl_entry_t entry;
	acl_permset_t set;

	if (acl_create_entry(to, &entry) < 0 || acl_set_tag_type(entry, tags[from->who]) < 0 ||
	    acl_get_permset(entry, &set) < 0)
		return false;
	for (unsigned bit = 0; bit < 3; bit++)
		if (from->rights & 1U << bit && acl_add_perm(set, permissions[bit]) < 0)
			return false;
	return (from->who != NFSC_ACE_USER && from->who != NFSC_ACE_GROUP) ||
	       acl_set_qualifier(entry, &(id_t){from->id}) == 0;
}

/* Sets the entries that have `flags`: by `path` or, without one, by `fd`. Keeps errno. */
static bool write_part(const char *path, int fd, const nfsc_acl *acl, uint32_t flags)
{
	acl_t part = acl_init((int)acl->count);
	bool done = part != NULL;

	for (uint32_t i = 0; done && i < acl->count; i++)
		done = acl->entries[i].flags != flags || write_entry(&part, &acl->entries[i]);
	if (done && !path)
		done = acl_set_fd(fd, part) == 0;
	else if (done && acl_entries(part) == 0)
		done = acl_delete_def_file(path) == 0;
	else if (done)
		done = acl_set_file(path, flags ? ACL_TYPE_DEFAULT : ACL_TYPE_ACCESS, part) == 0;

	int code = errno;

	acl_free(part);
	errno = code;
	return done;
}

static int refuse_nfs4(nfsc_error *error)
{
	return FAIL(error, ENOTSUP, "cannot set the ACL: a local file cannot hold an NFSv4 ACL");
}

int local_set_acl(struct place place, const nfsc_acl *acl, nfsc_error *error)
{
	if (acl_is_nfs4(acl))
		return refuse_nfs4(error);

	struct held_file file;
	bool done = hold(place, &file) && write_part(file.path, -1, acl, 0) &&
	            (!file.is_directory || write_part(file.path, -1, acl, NFSC_ACE_DEFAULT));
	int result = local_result(done, "cannot set the ACL", error);

	release(&file);
	return result;
}

int local_set_acl_of_fd(int fd, const nfsc_acl *acl, nfsc_error *error)
{
	if (acl_is_nfs4(acl))
		return refuse_nfs4(error);
	return local_result(write_part(NULL, fd, acl, 0), "cannot set the ACL", error);
}

#ifdef HAVE_SYS_XATTR_H
struct xattr_buffers {
	char names[XATTR_MAX];
	char value[XATTR_MAX];
	char present[XATTR_MAX];
};

/* ACLs are set apart from these, and the others vouch for the old bytes. */
static bool outlives_bytes(const char *name)
{
	return strncmp(name, "system.posix_acl_", strlen("system.posix_acl_")) != 0 &&
	       strcmp(name, "security.capability") != 0 && strcmp(name, "security.ima") != 0 &&
	       strcmp(name, "security.evm") != 0;
}

/* A new file may have the right security label already, and may not be allowed to set it. */
static bool copy_xattr(const char *path, int fd, const char *name, struct xattr_buffers *buffers)
{
	ssize_t size = getxattr(path, name, buffers->value, XATTR_MAX);

	if (size < 0)
		return errno == ENODATA;
	return (fgetxattr(fd, name, buffers->present, XATTR_MAX) == size &&
	        memcmp(buffers->value, buffers->present, (size_t)size) == 0) ||
	       fsetxattr(fd, name, buffers->value, (size_t)size, 0) == 0;
}

int local_copy_xattrs(struct place from, int fd, nfsc_error *error)
{
	struct held_file file;
	struct xattr_buffers *buffers = hold(from, &file) ? malloc(sizeof *buffers) : NULL;
	ssize_t size = buffers ? listxattr(file.path, buffers->names, XATTR_MAX) : -1;
	bool done = size >= 0 || errno == ENOTSUP || errno == ENOENT;

	for (ssize_t at = 0; done && at < size; at += (ssize_t)strlen(buffers->names + at) + 1)
		done = !outlives_bytes(buffers->names + at) ||
		       copy_xattr(file.path, fd, buffers->names + at, buffers);

	int result = local_result(done, "cannot keep its extended attributes", error);

	free(buffers);
	release(&file);
	return result;
}

static void keep_user_class(char *names, size_t size)
{
	char *end = names;

	for (size_t at = 0, length; at < size; at += length) {
		length = strlen(names + at) + 1;
		if (strncmp(names + at, "user.", strlen("user.")) == 0)
			end = (char *)memmove(end, names + at, length) + length;
	}
	*end = '\0';
}

char *local_list_xattrs(struct place place, nfsc_error *error)
{
	struct held_file file;
	char *names = hold(place, &file) ? malloc(XATTR_MAX + 1) : NULL;
	ssize_t size = names ? listxattr(file.path, names, XATTR_MAX) : -1;

	local_result(size >= 0, "cannot list the extended attributes", error);
	release(&file);
	if (size < 0) {
		free(names);
		return NULL;
	}
	keep_user_class(names, (size_t)size);
	return names;
}

void *local_get_xattr(struct place place, const char *name, size_t *size, nfsc_error *error)
{
	struct held_file file;
	char *room = hold(place, &file) ? malloc(XATTR_MAX) : NULL;
	ssize_t length = room ? getxattr(file.path, name, room, XATTR_MAX) : -1;
	char *value = length < 0 ? NULL : calloc(1, (size_t)length + 1);

	local_result(value != NULL, "cannot get an extended attribute", error);
	if (value)
		memcpy(value, room, *size = (size_t)length);
	free(room);
	release(&file);
	return value;
}

int local_set_xattr(struct place place, const char *name, const void *value, size_t size,
                    nfsc_error *error)
{
	struct held_file file;
	bool done = hold(place, &file) && (value ? setxattr(file.path, name, value, size, 0)
	                                         : removexattr(file.path, name)) == 0;
	int result = local_result(done, "cannot change an extended attribute", error);

	release(&file);
	return result;
}
#else
char *local_list_xattrs(struct place place, nfsc_error *error)
{
	(void)place;
	return NULL_AFTER(nfsc_error_set(error, ENOTSUP, "cannot list the extended attributes"));
}

void *local_get_xattr(struct place place, const char *name, size_t *size, nfsc_error *error)
{
	(void)place, (void)name, (void)size;
	return NULL_AFTER(nfsc_error_set(error, ENOTSUP, "cannot get an extended attribute"));
}

int local_set_xattr(struct place place, const char *name, const void *value, size_t size,
                    nfsc_error *error)
{
	(void)place, (void)name, (void)value, (void)size;
	return nfsc_error_set(error, ENOTSUP, "cannot change an extended attribute");
}

int local_copy_xattrs(struct place from, int fd, nfsc_error *error)
{
	(void)from, (void)fd, (void)error;
	return 0;
}
#endif
