/* Removing, renaming and linking, and finding out what a call did whose first reply was lost. */
#include "base/error.h"
#include "names/operation.h"
#include "nfs3/convert.h"
#include "nfs3/status.h"

static int fail_unnamed(const struct place *place, nfsc_error *error)
{
	if (place->node && !place->node->parent)
		return FAIL(error, EBUSY, "it is an export's root, or has no known name");
	return FAIL(error, EINVAL, "the path ends in '.' or '..'");
}

static void forget(nfsc *client, const struct place *place)
{
	cache_forget(&client->server->cache, &place->directory->handle, place_name(place));
}

static int look_up_last(nfsc *client, struct place *place, nfsc_error *error)
{
	int result = place->node ? 0
	                         : node_lookup(client, place->directory, place_name(place),
	                                       &place->node, error);

	if (result == 0 && place->must_be_directory && !node_is_directory(place->node))
		return fail_errno(error, ENOTDIR);
	return result;
}

static bool has_entries(nfsc *client, nfsc_node *directory)
{
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_NAMES_ONLY, NULL);
	nfsc_dir *dir = walk ? nfsc_opendir(client, directory, "", 0, walk, NULL) : NULL;
	const nfsc_entry *entry;
	bool has_any = dir && nfsc_readdir(dir, &entry, NULL) > 0;

	nfsc_closedir(dir);
	nfsc_walk_free(walk);
	return has_any;
}

static int send_removal(struct operation *operation, enum nfs_procedure procedure,
                        nfsc_error *error)
{
	const struct place *place = &operation->place;
	diropargs3 arguments = place_to_wire(place);
	int result = node_run(operation->client, place->directory, procedure, &arguments, NULL,
	                      &operation->replayed, error);

	forget(operation->client, place);
	/* POSIX lets a server say EXIST of a directory that is not empty; go-nfs says IO. */
	if (result == -EEXIST ||
	    (result < 0 && procedure == NFS_RMDIR && nfs_error_is(error, NFS3ERR_IO) &&
	     has_entries(operation->client, place->node)))
		return fail_errno(error, ENOTEMPTY);
	return result;
}

/* Some servers take REMOVE and RMDIR for the same, so the type is checked here. */
static int remove_name(struct operation *operation, enum nfs_procedure procedure, nfsc_error *error)
{
	struct place *place = &operation->place;
	int result = look_up_last(operation->client, place, error);

	if (result == 0 && node_is_directory(place->node) != (procedure == NFS_RMDIR))
		return fail_errno(error, procedure == NFS_RMDIR ? ENOTDIR : EISDIR);
	if (result == 0 && !place->directory)
		return fail_unnamed(place, error);
	if (result == 0)
		result = send_removal(operation, procedure, error);
	return result == -ENOENT && operation->replayed ? 0 : result;
}

static int act_unlink(struct operation *operation, nfsc_error *error)
{
	return remove_name(operation, NFS_REMOVE, error);
}

static int act_rmdir(struct operation *operation, nfsc_error *error)
{
	return remove_name(operation, NFS_RMDIR, error);
}

static int on_name(struct operation operation, nfsc_error *error)
{
	struct origin origin = operation.origin;
	int result = operation_check(operation.client, origin.at, origin.path, origin.how,
	                             PATH_FLAGS, error);

	operation.origin.how |= RESOLVE_NAME;
	return result < 0 ? result : operation_run(&operation, error);
}

int nfsc_unlink(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error)
{
	return on_name(
		(struct operation){client, {at, path, flags}, "cannot remove", .act = act_unlink},
		error);
}

int nfsc_rmdir(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_error *error)
{
	return on_name(
		(struct operation){
			client, {at, path, flags}, "cannot remove the folder", .act = act_rmdir},
		error);
}

/* A change from the operation's own place to a second one. */
struct move {
	struct origin to;
	int (*send)(struct operation *operation, struct place *to, nfsc_error *error);
};

static int send_rename(struct operation *operation, struct place *to, nfsc_error *error)
{
	struct place *from = &operation->place;
	RENAME3args arguments;
	int result;

	if (!from->directory || !to->directory)
		return fail_unnamed(from->directory ? to : from, error);
	if (to->must_be_directory && !node_is_directory(from->node))
		return fail_errno(error, ENOTDIR);
	arguments = (RENAME3args){place_to_wire(from), place_to_wire(to)};
	result = node_run(operation->client, from->directory, NFS_RENAME, &arguments, NULL,
	                  &operation->replayed, error);
	forget(operation->client, from);
	forget(operation->client, to);
	return result;
}

static int send_link(struct operation *operation, struct place *to, nfsc_error *error)
{
	const nfsc_node *node = operation->place.node;

	if (!to->directory || to->node)
		return fail_errno(error, EEXIST);
	if (to->must_be_directory)
		return fail_errno(error, ENOENT);
	if (node_is_directory(node))
		return FAIL_AS(error, NFSC_KIND_FAILED, EPERM, "a folder cannot have a hard link");
	return node_run(operation->client, node, NFS_LINK,
	                &(LINK3args){node->handle, place_to_wire(to)}, NULL, &operation->replayed,
	                error);
}

/* The source is looked up first: its handle tells later whether a lost call was carried out. */
static int act_move(struct operation *operation, nfsc_error *error)
{
	const struct move *move = operation->input;
	struct origin origin = {.at = move->to.at,
	                        .path = move->to.path,
	                        .how = operation->origin.how | RESOLVE_TO_MAKE};
	nfsc *client = operation->client;
	struct place to;
	int result = look_up_last(client, &operation->place, error);

	if (result < 0 ||
	    (result = writers_flush(client, &operation->place.node->handle, error)) < 0)
		return result;
	node_replace(operation->output, nfsc_node_ref(operation->place.node));
	if ((result = resolve(client, origin, &to, error)) == 0) {
		if (to.directory && to.directory->mount != operation->place.node->mount &&
		    to.directory->mount->path && nfsc_node_export(operation->place.node))
			result = FAIL(error, EXDEV, "the two paths are in different exports");
		else
			result = move->send(operation, &to, error);
	}
	place_release(&to);
	return result;
}

/* `error` holds what a later try was told, which may be about the first. */
static int settle_replay(const struct operation *operation, nfsc_error *error)
{
	const struct move *move = operation->input;
	nfsc_node *found =
		nfsc_lookup(operation->client, move->to.at, move->to.path,
	                    (operation->origin.how & NFSC_BENEATH) | NFSC_NOFOLLOW, NULL, NULL);
	const nfsc_node *source = *(nfsc_node **)operation->output;
	bool has_arrived = found && handle_equals(&found->handle, &source->handle);
	/* A name that another file has cannot have been ours; but one file may have two handles. */
	bool is_taken = found && fileids_differ(&found->attrs, &source->attrs) &&
	                error->code == EEXIST && !(operation->origin.how & RESOLVE_AFRESH);

	nfsc_node_unref(found);
	if (has_arrived || is_taken)
		return has_arrived ? 0 : -EEXIST;
	error->outcome_unknown = true;
	error->kind = NFSC_KIND_FAILED;
	return FAIL_WHILE(error, "outcome unknown, since the first reply was lost");
}

static int on_two_names(nfsc *client, struct origin from, const struct move *move, const char *what,
                        nfsc_error *error)
{
	nfsc_node *source = NULL;
	struct operation operation = {client,   from,          what,
	                              act_move, .input = move, .output = &source};
	nfsc_error failure;
	int result;

	if ((result = operation_check(client, from.at, from.path, from.how, PATH_FLAGS, error)) <
	            0 ||
	    (result = operation_check(client, move->to.at, move->to.path, 0, 0, error)) < 0)
		return result;
	operation.origin.how |= RESOLVE_NAME;
	result = operation_run(&operation, &failure);
	if ((result == -ENOENT || result == -EEXIST) && operation.replayed && source)
		result = settle_replay(&operation, &failure);
	nfsc_node_unref(source);
	return error_report(result, &failure, error);
}

int nfsc_rename(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
                const char *new_path, uint32_t flags, nfsc_error *error)
{
	return on_two_names(client, (struct origin){at, path, flags},
	                    &(struct move){{new_at, new_path, 0}, send_rename}, "cannot rename",
	                    error);
}

int nfsc_link(nfsc *client, nfsc_node *at, const char *path, nfsc_node *new_at,
              const char *new_path, uint32_t flags, nfsc_error *error)
{
	return on_two_names(client, (struct origin){at, path, flags},
	                    &(struct move){{new_at, new_path, 0}, send_link}, "cannot link", error);
}
