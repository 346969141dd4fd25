/* The table of operations for a server: libnfsclient's own, nearly as they are. */
#include "../common/memory.h"
#include "../common/times.h"
#include "tree.h"
#include "xattrs.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DISCARD_TIMEOUT "2"

struct remote_tree {
	struct tree tree;
	struct remote_tree *next;
	nfsc *hasty; /* a view that outlives the client's cancelling */
	atomic_bool hasty_timed_out;
};

struct remote_walk {
	struct tree_walk walk;
	nfsc_dir *dir;
};

struct remote_file {
	struct tree_file file;
	nfsc_file *handle;
};

static struct remote_tree *trees;

/* The library's way to give a place. */
#define AT(place) (nfsc_node *)(place).at, (place).name
#define ON(place) (place).tree->client, AT(place)

nfsc_file *tree_remote_file(struct tree_file *file)
{
	return ((struct remote_file *)file)->handle;
}

static struct tree_node *remote_lookup(struct place place, uint32_t flags, nfsc_attrs *attrs,
                                       nfsc_error *error)
{
	return (struct tree_node *)nfsc_lookup(ON(place), flags, attrs, error);
}

static struct tree_node *remote_ref(struct tree_node *node)
{
	return (struct tree_node *)nfsc_node_ref((nfsc_node *)node);
}

static void remote_unref(struct tree_node *node)
{
	nfsc_node_unref((nfsc_node *)node);
}

static int remote_next(struct tree_walk *walk, struct tree_entry *entry, nfsc_error *error)
{
	const nfsc_entry *found;
	int result = nfsc_readdir(((struct remote_walk *)walk)->dir, &found, error);

	if (result > 0)
		*entry = (struct tree_entry){.event = found->event,
		                             .path = found->path,
		                             .attrs = found->attrs,
		                             .node = (struct tree_node *)found->node,
		                             .error = found->error};
	return result;
}

static void remote_end(struct tree_walk *walk)
{
	nfsc_closedir(((struct remote_walk *)walk)->dir);
	free(walk);
}

struct tree_walk *tree_remote_walk(struct place place, const nfsc_walk *how, nfsc_error *error)
{
	nfsc_dir *dir = nfsc_opendir(ON(place), 0, how, error);

	if (!dir)
		return NULL;
	struct remote_walk *walk = malloc(sizeof *walk);

	if (!walk) {
		nfsc_closedir(dir);
		nfsc_error_set(error, ENOMEM, "cannot list");
		return NULL;
	}
	*walk = (struct remote_walk){.walk = {.next = remote_next, .end = remote_end}, .dir = dir};
	return &walk->walk;
}

static struct tree_walk *remote_walk(struct place place, uint32_t flags, nfsc_filter_fn *filter,
                                     void *context, nfsc_error *error)
{
	nfsc_walk *how = nfsc_walk_new(flags | NFSC_WALK_SNAPSHOTS, error);
	struct tree_walk *walk = NULL;

	if (how && (!filter || nfsc_walk_filter(how, filter, context, error) == 0))
		walk = tree_remote_walk(place, how, error);
	nfsc_walk_free(how);
	return walk;
}

static char *remote_readlink(struct place place, nfsc_error *error)
{
	return nfsc_readlink(ON(place), 0, error);
}

static int remote_setattr(struct place place, const nfsc_change *change, nfsc_error *error)
{
	return nfsc_setattr(ON(place), NFSC_NOFOLLOW, change, error);
}

static nfsc_acl *remote_get_acl(struct place place, nfsc_error *error)
{
	return nfsc_get_acl(ON(place), NFSC_NOFOLLOW, error);
}

static int remote_set_acl(struct place place, const nfsc_acl *acl, nfsc_error *error)
{
	return nfsc_set_acl(ON(place), NFSC_NOFOLLOW, acl, error);
}

static char *remote_list_xattrs(struct place place, nfsc_error *error)
{
	return nfsc_list_xattrs(ON(place), NFSC_NOFOLLOW, error);
}

static void *remote_get_xattr(struct place place, const char *name, size_t *size, nfsc_error *error)
{
	return nfsc_get_xattr(ON(place), NFSC_NOFOLLOW, name, size, error);
}

static int remote_set_xattr(struct place place, const char *name, const void *value, size_t size,
                            nfsc_error *error)
{
	return value ? nfsc_set_xattr(ON(place), NFSC_NOFOLLOW, name, value, size, error)
	             : nfsc_remove_xattr(ON(place), NFSC_NOFOLLOW, name, error);
}

static char *remote_real_path(struct tree_node *node)
{
	return strdup(nfsc_node_path((nfsc_node *)node));
}

static int remote_mkdir(struct place place, uint32_t mode, nfsc_error *error)
{
	return nfsc_mkdir(ON(place), 0, mode, error);
}

static int remote_symlink(struct place place, const char *target, nfsc_error *error)
{
	return nfsc_symlink(ON(place), 0, target, error);
}

static int remote_mknod(struct place place, const nfsc_attrs *model, nfsc_error *error)
{
	return nfsc_mknod(ON(place), 0, model, error);
}

static int remote_link(struct place from, struct place to, nfsc_error *error)
{
	return nfsc_link(ON(from), AT(to), 0, error);
}

static int remote_rename(struct place from, struct place to, nfsc_error *error)
{
	return nfsc_rename(ON(from), AT(to), NFSC_UNCHECKED, error);
}

static int remote_unlink(struct place place, nfsc_error *error)
{
	return nfsc_unlink(ON(place), NFSC_UNCHECKED, error);
}

static int remote_rmdir(struct place place, nfsc_error *error)
{
	return nfsc_rmdir(ON(place), NFSC_UNCHECKED, error);
}

static int remote_discard(struct place place, nfsc_error *error)
{
	struct remote_tree *tree = (struct remote_tree *)place.tree;
	int result = remote_unlink(place, error);

	if (result != -ECANCELED || tree->hasty_timed_out)
		return result;
	result = nfsc_unlink(tree->hasty, AT(place), NFSC_UNCHECKED, error);
	if (result == -ETIMEDOUT)
		tree->hasty_timed_out = true;
	return result;
}

/* A server answers a change to a directory only once it is stable. */
static int remote_sync_directory(struct place place, nfsc_error *error)
{
	(void)place;
	(void)error;
	return 0;
}

/* A server's word is taken up to FAT's two seconds: more would hide real changes. */
static int64_t remote_time_step(struct place place, nfsc_error *error)
{
	const int64_t second = NANOSECONDS;
	nfsc_limits limits = {0};
	int result = nfsc_get_limits(ON(place), 0, &limits, error);

	if (result < 0)
		return result;
	int64_t step = limits.time_delta.seconds * second + limits.time_delta.nanoseconds;

	return step < 1 ? 1 : step > 2 * second ? 2 * second : step;
}

static struct tree_file *remote_open(struct place place, uint32_t flags, uint32_t mode,
                                     nfsc_error *error)
{
	struct remote_file *file = malloc(sizeof *file);
	nfsc_time opened_at = time_now();

	if (!file) {
		nfsc_error_set(error, ENOMEM, "cannot open");
		return NULL;
	}
	file->handle = nfsc_open(ON(place), flags & ~(uint32_t)(TREE_STREAM | TREE_WRITE_BACK),
	                         mode, error);
	if (!file->handle) {
		free(file);
		return NULL;
	}
	file->file = (struct tree_file){.tree = place.tree,
	                                .node = (struct tree_node *)nfsc_file_node(file->handle),
	                                .attrs = *nfsc_file_attrs(file->handle),
	                                .opened_at = opened_at};
	return &file->file;
}

static int64_t remote_read_to(struct tree_file *file, nfsc_sink_fn *sink, void *context,
                              uint64_t size, uint64_t offset, nfsc_error *error)
{
	return nfsc_pread_to(tree_remote_file(file), sink, context, size, offset, error);
}

static int remote_write(struct tree_file *file, const void *bytes, size_t size, uint64_t offset,
                        nfsc_error *error)
{
	int64_t result = nfsc_pwrite(tree_remote_file(file), bytes, size, offset, error);

	return result < 0 ? (int)result : 0;
}

static int64_t remote_write_from(struct tree_file *file, nfsc_source_fn *source, void *context,
                                 uint64_t size, uint64_t offset, nfsc_error *error)
{
	return nfsc_pwrite_from(tree_remote_file(file), source, context, size, offset, error);
}

static int remote_fstat(struct tree_file *file, nfsc_attrs *attrs, nfsc_error *error)
{
	return nfsc_fstat(tree_remote_file(file), attrs, error);
}

static int remote_fsetattr(struct tree_file *file, const nfsc_change *change, nfsc_error *error)
{
	return nfsc_fsetattr(tree_remote_file(file), change, error);
}

static int remote_fset_acl(struct tree_file *file, const nfsc_acl *acl, nfsc_error *error)
{
	return remote_set_acl(place_of(file->tree, file->node), acl, error);
}

/* Unlike xattrs_read, this fails if access is denied: the old file may have attributes to lose. */
static int remote_take_xattrs(struct tree_file *file, struct place old, nfsc_error *error)
{
	struct xattrs xattrs = {0};
	int result = xattrs_exist_in(old.tree) ? xattrs_fetch(old, &xattrs, error) : 0;

	if (result == -ENOTSUP)
		result = 0;
	else if (result == 0)
		result = xattrs_write(place_of(file->tree, file->node), &xattrs,
		                      &(struct xattrs){0}, error);
	xattrs_free(&xattrs);
	return result == -ENOENT ? 0 : result;
}

static int remote_fsync(struct tree_file *file, nfsc_error *error)
{
	return nfsc_fsync(tree_remote_file(file), error);
}

static int remote_check_unchanged(struct tree_file *file, nfsc_error *error)
{
	return nfsc_check_unchanged(tree_remote_file(file), error);
}

static int remote_close(struct tree_file *file, nfsc_error *error)
{
	int result = nfsc_close(tree_remote_file(file), error);

	free(file);
	return result;
}

static void remote_abandon(struct tree_file *file)
{
	nfsc_abandon(tree_remote_file(file));
	free(file);
}

static const struct tree operations = {
	.lookup = remote_lookup,
	.ref = remote_ref,
	.unref = remote_unref,
	.walk = remote_walk,
	.readlink = remote_readlink,
	.setattr = remote_setattr,
	.get_acl = remote_get_acl,
	.set_acl = remote_set_acl,
	.list_xattrs = remote_list_xattrs,
	.get_xattr = remote_get_xattr,
	.set_xattr = remote_set_xattr,
	.mkdir = remote_mkdir,
	.symlink = remote_symlink,
	.mknod = remote_mknod,
	.link = remote_link,
	.rename = remote_rename,
	.unlink = remote_unlink,
	.rmdir = remote_rmdir,
	.discard = remote_discard,
	.sync_directory = remote_sync_directory,
	.real_path = remote_real_path,
	.time_step = remote_time_step,
	.open = remote_open,
	.read_to = remote_read_to,
	.write = remote_write,
	.fstat = remote_fstat,
	.fsetattr = remote_fsetattr,
	.fset_acl = remote_fset_acl,
	.fsync = remote_fsync,
	.check_unchanged = remote_check_unchanged,
	.close = remote_close,
	.abandon = remote_abandon,
	.write_from = remote_write_from,
	.take_xattrs = remote_take_xattrs,
};

static nfsc *new_hasty_view(nfsc *client)
{
	nfsc_options *options = must(nfsc_options_new(NULL));
	nfsc *view = NULL;

	if (nfsc_options_set(options, "timeout", DISCARD_TIMEOUT, NULL) == 0)
		view = nfsc_view(client, options, NULL);
	nfsc_options_free(options);
	return must(view);
}

struct tree *tree_remote(nfsc *client)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static unsigned count;

	pthread_mutex_lock(&lock);

	struct remote_tree *tree = trees;

	while (tree && tree->tree.client != client)
		tree = tree->next;
	if (!tree) {
		tree = must(malloc(sizeof *tree));
		*tree = (struct remote_tree){.tree = operations, .next = trees};
		trees = tree;
		tree->tree.client = client;
		snprintf(tree->tree.name, sizeof tree->tree.name, "%u", ++count);
		tree->hasty = new_hasty_view(client);
	}
	pthread_mutex_unlock(&lock);
	return &tree->tree;
}

void tree_free_all(void)
{
	while (trees) {
		struct remote_tree *tree = trees;

		trees = tree->next;
		nfsc_free(tree->hasty);
		free(tree);
	}
}
