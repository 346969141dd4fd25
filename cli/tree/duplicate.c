#include "duplicate.h"

#include "../common/acl_text.h"
#include "access.h"
#include "content.h"
#include "reading.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

struct writing {
	struct tree_file *file;
	uint64_t offset;
	bool has_failed;
	nfsc_error error;
};

static int write_next(void *context, const void *bytes, size_t size)
{
	struct writing *writing = context;
	int result = writing->file->tree->write(writing->file, bytes, size, writing->offset,
	                                        &writing->error);

	writing->offset += size;
	writing->has_failed = result < 0;
	return result;
}

static int copy_bytes(struct tree_file *from, struct place to, nfsc_error *error)
{
	struct writing writing = {
		.file = to.tree->open(to, NFSC_WRITE | NFSC_CREATE | NFSC_UNIQUE | NFSC_NOFOLLOW,
	                              0600, error)};

	if (!writing.file)
		return -error->code;
	if (reading_pass(from, write_next, &writing, UINT64_MAX, 0, error) == 0 &&
	    to.tree->fsync(writing.file, error) == 0)
		return to.tree->close(writing.file, error);
	if (writing.has_failed)
		*error = writing.error;
	to.tree->abandon(writing.file);
	return -error->code;
}

static int make(const struct tree_item *from, struct place to, nfsc_error *error)
{
	struct tree *tree = from->tree;
	nfsc_attrs model = from->attrs;
	int result;

	if (model.type == NFSC_TYPE_FILE) {
		struct tree_file *file =
			tree->open(place_of(tree, from->node), CONTENT_READ, 0, error);

		if (!file)
			return -error->code;
		result = copy_bytes(file, to, error);
		tree->abandon(file);
	} else if (model.type == NFSC_TYPE_SYMLINK) {
		char *target = tree->readlink(place_of(tree, from->node), error);

		result = target ? tree->symlink(to, target, error) : -error->code;
		free(target);
	} else {
		model.mode &= 0700;
		result = tree->mknod(to, &model, error);
	}
	return result;
}

int duplicate_entry(const struct tree_item *from, struct place to, nfsc_error *error)
{
	nfsc_change times = {.set = NFSC_SET_ATIME | NFSC_SET_MTIME,
	                     .atime = from->attrs.atime,
	                     .mtime = from->attrs.mtime};
	int result = make(from, to, error);

	if (result < 0 || from->attrs.type == NFSC_TYPE_SYMLINK)
		return result;
	return to.tree->setattr(to, &times, error) < 0 ? -error->code
	                                               : duplicate_access(from, to, 0, error);
}

/* As far as it is allowed. Gives the attributes that result. */
static int give_owner(const nfsc_attrs *model, struct place to, nfsc_attrs *has, nfsc_error *error)
{
	nfsc_change change = {
		.set = NFSC_SET_UID | NFSC_SET_GID, .uid = model->uid, .gid = model->gid};

	if (to.tree->setattr(to, &change, error) < 0) {
		change.set = NFSC_SET_GID;
		to.tree->setattr(to, &change, error);
	}
	struct tree_node *node = to.tree->lookup(to, NFSC_NOFOLLOW, has, error);

	to.tree->unref(node);
	return node ? 0 : -error->code;
}

/* Setting one also removes what the entry has inherited. */
static int give_acl(struct access *access, struct place to, nfsc_error *error)
{
	nfsc_ace entries[3];
	nfsc_acl room, *stored = NULL;

	to.tree->set_acl(to, access_as_acl(access, &room, entries), error);
	if (access_read_acl(to, &stored, error) < 0)
		return -error->code;
	if (!access_acls_equal(stored, access->acl)) {
		access_drop_acl(access);
		if (stored)
			access->mode &= ~070U;
	}
	free(stored);
	return 0;
}

int duplicate_access(const struct tree_item *model, struct place to, uint32_t added,
                     nfsc_error *error)
{
	struct access access = {.mode = model->attrs.mode};
	nfsc_attrs has = {0};

	if (give_owner(&model->attrs, to, &has, error) < 0 ||
	    access_read_acl(place_of(model->tree, model->node), &access.acl, error) < 0)
		return -error->code;
	access_set_mode(&access, model->attrs.mode | added);
	if (has.uid != model->attrs.uid || has.gid != model->attrs.gid)
		access.mode &= ~(uint32_t)(S_ISUID | S_ISGID);
	if (has.gid != model->attrs.gid)
		access_change_group(&access);

	int result = give_acl(&access, to, error);
	nfsc_change change = {.set = NFSC_SET_MODE, .mode = access.mode};

	if (result == 0)
		result = acl_is_nfs4(access.acl)
		                 ? access_settle_mode(to, &access, &(uint32_t){UINT32_MAX}, error)
		                 : to.tree->setattr(to, &change, error);
	free(access.acl);
	return result;
}
