#include "identity.h"

#include "../common/attrs.h"
#include "../common/found.h"
#include "../common/times.h"
#include "precision.h"
#include "tree.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { CONNECTIONS_MAX = 16 };

static const nfsc_node *node_of(const struct tree_item *found)
{
	return (const nfsc_node *)found->node;
}

static size_t get_connections(nfsc *client, nfsc_connection connections[CONNECTIONS_MAX])
{
	int count = nfsc_get_connections(client, connections, CONNECTIONS_MAX, NULL);

	return count < 0 ? 0 : count > CONNECTIONS_MAX ? CONNECTIONS_MAX : (size_t)count;
}

static bool is_same_server(nfsc *a, nfsc *b)
{
	nfsc_connection ours[CONNECTIONS_MAX];
	nfsc_connection theirs[CONNECTIONS_MAX];
	size_t our_count = get_connections(a, ours);
	size_t their_count = get_connections(b, theirs);

	for (size_t i = 0; i < our_count; i++)
		for (size_t k = 0; k < their_count; k++)
			if (strcmp(ours[i].service, "NFS") == 0 &&
			    ours[i].remote_port == theirs[k].remote_port &&
			    strcmp(ours[i].remote_address, theirs[k].remote_address) == 0)
				return true;
	return a == b;
}

bool identity_is_one_view(const struct tree_item *a, const struct tree_item *b)
{
	if (a->attrs.fsid != b->attrs.fsid || !a->tree->client != !b->tree->client)
		return false;
	return !a->tree->client ||
	       (same_export(node_of(a), node_of(b)) &&
	        (a->tree == b->tree || is_same_server(a->tree->client, b->tree->client)));
}

static bool may_be_one_time(nfsc_time a, nfsc_time b)
{
	return time_compare(a, b) == 0 || precision_rounds(a, b, PRECISION_COARSEST) ||
	       precision_rounds(b, a, PRECISION_COARSEST);
}

/* Some servers give the mtime as the ctime. */
bool identity_times_agree(const nfsc_attrs *a, const nfsc_attrs *b)
{
	return may_be_one_time(a->mtime, b->mtime) &&
	       (may_be_one_time(a->ctime, b->ctime) || time_compare(a->mtime, a->ctime) == 0 ||
	        time_compare(b->mtime, b->ctime) == 0);
}

static bool is_same_on_server(const struct tree_item *a, const struct tree_item *b)
{
	const nfsc_node *ours = node_of(a);
	const nfsc_node *theirs = node_of(b);

	return (same_handles(ours, theirs) ||
	        (same_export(ours, theirs) &&
	         strcmp(nfsc_node_path(ours), nfsc_node_path(theirs)) == 0)) &&
	       (a->tree == b->tree || is_same_server(a->tree->client, b->tree->client));
}

static bool is_above_exports(const struct tree_item *item)
{
	return item->tree->client && nfsc_node_handle(node_of(item))->size == 0;
}

enum identity identity_judge(const struct tree_item *a, const struct tree_item *b)
{
	if (!a->node || !b->node || a->attrs.type != b->attrs.type || is_above_exports(a) ||
	    is_above_exports(b))
		return IDENTITY_DIFFERENT;

	bool is_one_view = identity_is_one_view(a, b);
	bool ids_differ = fileids_differ(&a->attrs, &b->attrs);

	if (is_one_view && ids_differ)
		return IDENTITY_DIFFERENT;
	if (is_one_view && !a->tree->client)
		return IDENTITY_SAME;
	if (a->tree->client && b->tree->client && !ids_differ && is_same_on_server(a, b))
		return IDENTITY_SAME;
	/* Another server of the same disk may number its files in its own way. */
	return fileids_equal(&a->attrs, &b->attrs) || identity_times_agree(&a->attrs, &b->attrs)
	               ? IDENTITY_UNKNOWN
	               : IDENTITY_DIFFERENT;
}

bool identity_is_likely_same(const struct tree_item *a, const struct tree_item *b)
{
	enum identity identity = identity_judge(a, b);

	return identity == IDENTITY_SAME ||
	       (identity == IDENTITY_UNKNOWN && !identity_is_one_view(a, b) &&
	        fileids_equal(&a->attrs, &b->attrs));
}

/* A fileid can be used again at once, or be the same for many files, so more must agree. */
struct file_key {
	uint64_t fsid;
	uint64_t fileid;
	uint64_t size;
	nfsc_time mtime;
};

struct known_file {
	struct file_key key;
	const char *host;
	struct known_file *next; /* with the same key, and another handle */
	void *value;
	nfsc_time ctime;
	uint32_t other_names; /* at most so many can have other handles */
	uint32_t handle_size;
	uint8_t handle[];
};

struct sighting sighting_of(const struct tree_item *item)
{
	return (struct sighting){.host = item->tree->name,
	                         .handle = item->tree->client ? nfsc_node_handle(node_of(item))
	                                                      : NULL,
	                         .attrs = &item->attrs};
}

static struct known_file model_of(struct sighting sighting)
{
	const nfsc_attrs *attrs = sighting.attrs;
	struct known_file file = {.key = {.fsid = attrs->fsid, .fileid = attrs->fileid},
	                          .host = sighting.host,
	                          .ctime = attrs->ctime,
	                          .handle_size = sighting.handle ? sighting.handle->size : 0};

	if (attrs->type != NFSC_TYPE_DIRECTORY) {
		file.key.size = attrs->size;
		file.key.mtime = attrs->mtime;
		file.other_names = attrs->fileid && attrs->nlink ? attrs->nlink - 1 : 0;
	}
	return file;
}

static int compare_files(const void *a, const void *b)
{
	const struct known_file *first = a;
	const struct known_file *second = b;
	int order = memcmp(&first->key, &second->key, sizeof first->key);

	return order ? order : strcasecmp(first->host, second->host);
}

void *file_set_find(struct file_set *set, struct sighting sighting, enum identity *identity)
{
	struct known_file model = model_of(sighting);
	struct known_file **first = tfind(&model, &set->files, compare_files);
	struct known_file *alike = NULL;

	*identity = IDENTITY_SAME;
	for (struct known_file *file = first ? *first : NULL; file; file = file->next) {
		if (file->handle_size == model.handle_size &&
		    (!sighting.handle ||
		     memcmp(file->handle, sighting.handle->bytes, file->handle_size) == 0))
			return file->value;
		if (!alike && file->other_names > 0 && time_compare(file->ctime, model.ctime) == 0)
			alike = file;
	}
	*identity = alike ? IDENTITY_UNKNOWN : IDENTITY_DIFFERENT;
	if (alike)
		alike->other_names--;
	return alike ? alike->value : NULL;
}

bool file_set_add(struct file_set *set, struct sighting sighting, void *value)
{
	struct known_file model = model_of(sighting);
	struct known_file *file = malloc(sizeof model + model.handle_size);

	if (!file)
		return false;
	*file = model;
	file->value = value;
	if (sighting.handle)
		memcpy(file->handle, sighting.handle->bytes, model.handle_size);

	struct known_file **first = tsearch(file, &set->files, compare_files);

	if (!first) {
		free(file);
	} else if (*first != file) {
		file->next = (*first)->next;
		(*first)->next = file;
	}
	return first != NULL;
}

void file_set_free(struct file_set *set)
{
	while (set->files) {
		/* The root, like every node of a search tree, begins with a pointer to its item. */
		struct known_file *file = *(struct known_file **)set->files;

		tdelete(file, &set->files, compare_files);
		for (struct known_file *next; file; file = next) {
			next = file->next;

			free(file);
		}
	}
}
