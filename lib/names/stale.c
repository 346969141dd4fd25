#include "names/stale.h"

#include "base/attrs.h"
#include "base/error.h"
#include "base/vector.h"
#include "client/roots.h"
#include "names/attrs.h"
#include "names/operation.h"

#include <stdlib.h>

static int take_node(struct operation *operation, nfsc_error *error)
{
	(void)error;
	node_replace(operation->output, nfsc_node_ref(operation->place.node));
	return 0;
}

int node_find(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_node **found,
              nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .act = take_node,
	                              .output = found};

	return operation_try(&operation, error);
}

static const char *type_of(const nfsc_node *node)
{
	return node_is_directory(node) ? "directory" : "file";
}

static int fail_replaced(const nfsc_node *node, nfsc_error *error)
{
	return FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE, "the %s was replaced meanwhile",
	               type_of(node));
}

/* Some servers' handles stand for a path, so one that works may still be another file's. */
static int probe(nfsc *client, const nfsc_node *node, nfsc_attrs *attrs, nfsc_error *error)
{
	int result = node_getattr(client, node->mount, &node->handle, attrs, error);

	return result == 0 && fileids_differ(attrs, &node->attrs) ? fail_replaced(node, error)
	                                                          : result;
}

/* Whichever file has the node's name now. */
static int look_up_name(nfsc *client, const nfsc_node *node, nfsc_node **found, nfsc_error *error)
{
	nfsc_node *parent = node_latest(node->parent);
	struct proto_route route = client_route(client, parent->mount);
	struct proto_name where = {.directory = &parent->handle, .name = node_name(node)};
	struct proto_file file = {.export = NULL};
	int result;

	route.directory_path = parent->path;
	if ((result = proto_lookup(&route, where, &file, error)) < 0)
		return result;
	return node_new_found(parent, where.name, &file, found, error);
}

/* The same for any node. A saved handle has no name, and can only be tried again. */
static int find_in_place(nfsc *client, const nfsc_node *node, nfsc_node **found, nfsc_error *error)
{
	struct proto_root root = {.export = node->mount, .handle = node->handle};
	nfsc_attrs attrs;
	int result;

	if (node->parent)
		return look_up_name(client, node, found, error);
	if ((node_is_export_root(node) && (result = client_renew_root(client, &root, error)) < 0) ||
	    (result = node_getattr(client, node->mount, &root.handle, &attrs, error)) < 0 ||
	    (result = node_new_top(node->server, node->mount, node->path, &root.handle, found,
	                           error)) < 0)
		return result;
	(*found)->attrs = attrs;
	return 0;
}

/*
 * A new file often gets the fileid of the one that it replaces, so that alone proves nothing. The
 * directory's new handle shows that the server has renewed its handles. Some servers keep only that
 * of the export's root; directly below it, the times must show that the file is the old one.
 */
static bool is_same_file(const nfsc_node *node, const nfsc_node *found, const nfsc_attrs *above)
{
	const nfsc_attrs *was = &node->attrs, *now = &found->attrs;

	if (fileids_differ(was, now))
		return false;
	if (node_is_export_root(node) || handle_equals(&node->handle, &found->handle))
		return true;
	if (was->type != now->type)
		return false;
	if (handle_equals(&node->parent->handle, &found->parent->handle))
		return node_is_export_root(node->parent) && fileids_equal(was, now) &&
		       (attrs_unchanged(was, now) ||
		        (node_is_directory(node) && (time_compare(was->atime, now->atime) == 0 ||
		                                     time_compare(above->ctime, was->ctime) <= 0)));
	if (!fileids_equal(was, now))
		return attrs_unchanged(was, now);
	return node_is_directory(node) ||
	       (was->size == now->size && time_compare(was->mtime, now->mtime) == 0);
}

/* Its directory's handle is good. `attrs` are that directory's, and then the node's own. */
static int renew_one(nfsc *client, nfsc_node *node, nfsc_attrs *attrs, nfsc_error *error)
{
	nfsc_node *found = NULL, *none = NULL;
	int result = find_in_place(client, node, &found, error);

	if (result == -ENOENT || result == -ENOTDIR)
		return FAIL_AS(error, NFSC_KIND_NOT_FOUND, ESTALE, "the %s was removed meanwhile",
		               type_of(node));
	if (result < 0)
		return result;
	result = is_same_file(node, found, attrs) ? 0 : fail_replaced(node, error);
	*attrs = found->attrs;
	if (result < 0 || handle_equals(&node->handle, &found->handle) ||
	    !atomic_compare_exchange_strong(&node->successor, &none, found))
		nfsc_node_unref(found);
	return result;
}

/* Climbs to the first handle that works, and finds the others again on the way down. */
int node_renew(nfsc *client, nfsc_node *node, nfsc_error *error)
{
	struct vector stale = {0};
	nfsc_attrs attrs = {0};
	int result = 0;

	for (; (node = node_latest(node)) && node->mount; node = node->parent) {
		nfsc_node **slot;

		if ((result = probe(client, node, &attrs, error)) != -ESTALE)
			break;
		if (!(slot = vector_add(&stale, sizeof(nfsc_node *)))) {
			result = fail_memory(error);
			break;
		}
		*slot = node;
		result = 0;
	}
	while (result == 0 && stale.count > 0)
		result = renew_one(client, ((nfsc_node **)stale.items)[--stale.count], &attrs,
		                   error);
	free(stale.items);
	return result;
}

int node_check_name(nfsc *client, const nfsc_node *node, nfsc_error *error)
{
	nfsc_node *found = NULL;
	nfsc_attrs attrs = node->attrs;
	int result = look_up_name(client, node, &found, error);
	bool is_same;

	if (result < 0)
		return result;
	/* One file may have two handles, but then the old one works too. */
	if (handle_equals(&found->handle, &node->handle))
		is_same = !fileids_differ(&found->attrs, &attrs);
	else
		is_same = fileids_equal(&found->attrs, &attrs) &&
		          (result = probe(client, node, &attrs, error)) == 0 &&
		          attrs_match(&found->attrs, &attrs);
	nfsc_node_unref(found);
	if (result < 0 && result != -ESTALE)
		return result;
	return is_same ? 0
	               : FAIL_AS(error, NFSC_KIND_CHANGED, ESTALE, "another file has its name now");
}

static bool is_proven(enum node_proof proof, const nfsc_node *node, const nfsc_attrs *known,
                      const nfsc_node *found)
{
	if (proof == PROOF_UNCHANGED)
		return attrs_match(&found->attrs, known);
	return handle_equals(&found->handle, &node->handle) &&
	       !fileids_differ(&found->attrs, known);
}

int node_find_again(nfsc *client, nfsc_node *node, enum node_proof proof, const nfsc_attrs *known,
                    nfsc_node **found, nfsc_error *error)
{
	int kind = proof == PROOF_SAME_HANDLE ? NFSC_KIND_FAILED : NFSC_KIND_CHANGED;
	nfsc_node *now = NULL;
	int result = node_renew(client, node->parent, error);

	if (result == 0)
		result = find_in_place(client, node, &now, error);
	if (now && is_proven(proof, node, known, now)) {
		*found = now;
		return 0;
	}
	nfsc_node_unref(now);
	if (result < 0 && result != -ENOENT && result != -ENOTDIR && result != -ESTALE)
		return result;
	return FAIL_AS(error, kind, ESTALE, "the file was %s while it was open",
	               result < 0 ? "removed" : "replaced");
}
