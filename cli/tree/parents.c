#include "parents.h"

#include "access.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

int parents_find(struct place place, struct tree_item *found, nfsc_error *error)
{
	char *path = strdup(place.name);
	size_t length = strlen(place.name);

	*found = (struct tree_item){.tree = place.tree};
	if (!path)
		return nfsc_error_set(error, ENOMEM, "cannot look up");
	for (;;) {
		found->node =
			place.tree->lookup(place_at(place.tree, place.at, length ? path : "."), 0,
		                           &found->attrs, error);
		if (found->node || error->code != ENOENT || strspn(path, "/") == length)
			break;
		while (path[length - 1] == '/')
			length--;
		while (length > 0 && path[length - 1] != '/')
			length--;
		path[length] = '\0';
	}
	free(path);
	if (!found->node)
		return -error->code;
	return found->attrs.type == NFSC_TYPE_DIRECTORY
	               ? (int)length
	               : nfsc_error_set(error, ENOTDIR, "cannot use it as a directory");
}

struct tree_node *parents_make_one(struct place place, uint32_t mode, nfsc_attrs *attrs,
                                   nfsc_error *error)
{
	struct tree *tree = place.tree;
	int result = tree->mkdir(place, mode, error);

	if ((result < 0 && result != -EEXIST) ||
	    tree->sync_directory(place_of(tree, place.at), error) < 0)
		return NULL;

	struct tree_node *node = tree->lookup(place, NFSC_NOFOLLOW, attrs, error);

	if (!node || attrs->type == NFSC_TYPE_DIRECTORY)
		return node;
	tree->unref(node);
	nfsc_error_set(error, ENOTDIR, "cannot make the directory");
	return NULL;
}

static int descend(struct tree_item *dir, const char *name, uint32_t mode, nfsc_error *error)
{
	struct inheritance inheritance;

	if (access_read_inheritance(place_of(dir->tree, dir->node), &inheritance, error) < 0)
		return -error->code;

	struct tree_node *node =
		parents_make_one(place_at(dir->tree, dir->node, name),
	                         (mode & ~inheritance.umask) | 0700, &dir->attrs, error);

	dir->tree->unref(dir->node);
	dir->node = node;
	return node ? 0 : -error->code;
}

int parents_make(struct tree_item *dir, const char *path, uint32_t mode, nfsc_error *error)
{
	char *names = strdup(path), *rest = NULL;
	int result = names ? 0 : nfsc_error_set(error, ENOMEM, "cannot make the directory");

	for (char *name = names ? strtok_r(names, "/", &rest) : NULL, *next; name && result == 0;
	     name = next) {
		next = strtok_r(NULL, "/", &rest);
		if (strcmp(name, ".") != 0)
			result = descend(dir, name, next ? 0777 : mode, error);
	}
	free(names);
	return result;
}
