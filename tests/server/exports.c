/* Exports, their rules, and the handles that name their files. */
#include "server.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

enum { EXPORTS_MAX = 64, HANDLE_SIZE = 12, HANDLE_MAX = 64 };

struct share exports[EXPORTS_MAX];
size_t export_count;

/* A handle is good if it was given in the current generation. */
static uint32_t root_generation, generation;

static void set_option(struct share *export, const char *option)
{
	static const char dir[] = "dir=", clients[] = "clients=";
	if (strncmp(option, dir, strlen(dir)) == 0)
		export->root = node_find(NULL, option + strlen(dir), false);
	else if (strncmp(option, clients, strlen(clients)) == 0)
		export->clients = option + strlen(clients);
	else if (strcmp(option, "other-hosts") == 0)
		export->admission = REFUSES;
	else if (strcmp(option, "other-hosts=linux") == 0)
		export->admission = USES_OUTER_EXPORT;
	else if (strcmp(option, "ro") == 0)
		export->read_only = true;
	else if (strcmp(option, "squash") == 0)
		export->squash = true;
	else if (strcmp(option, "unlisted") == 0)
		export->unlisted = true;
	else if (strcmp(option, "secure=linux") == 0)
		export->secure = LIKE_LINUX;
	else if (strcmp(option, "secure=ganesha") == 0)
		export->secure = LIKE_GANESHA;
	else if (strcmp(option, "secure=macos") == 0)
		export->secure = LIKE_MACOS;
	else
		errx(2, "unknown export option: %s", option);
}

void export_add(const char *description)
{
	if (export_count == EXPORTS_MAX || *description != '/')
		errx(2, "cannot export %s", description);
	struct share *export = &exports[export_count++];
	char *rest = need(strdup(description));
	export->path = strsep(&rest, ",");
	export->root = node_find(NULL, ".", false);
	while (rest)
		set_option(export, strsep(&rest, ","));
	if (!export->root)
		err(1, "%s", description);
}

void handles_expire(bool roots_too)
{
	generation++;
	root_generation += roots_too;
}

static uint32_t generation_of(const struct object *object)
{
	return object->node == object->export->root ? root_generation : generation;
}

void put_handle(struct buffer *out, const struct call *call, const struct object *object)
{
	const struct node *node = object->node;
	bool with_parent =
		plan_has(&call->plan, DO_HANDLE_PER_DIRECTORY) && !node->directory && node->parent;
	size_t size = (size_t)plan_number(&call->plan, DO_HANDLE_SIZE,
	                                  HANDLE_SIZE + (with_parent ? sizeof node->number : 0));
	put32(out, (uint32_t)size);
	size_t start = out->size;
	put32(out, (uint32_t)(object->export - exports));
	put32(out, node->number);
	put32(out, generation_of(object));
	put32(out, with_parent ? node->parent->number : 0);
	put_zeros(out, size);
	out->size = start + size;
	put_padding(out);
}

void get_handle(struct reader *reader, struct object *object)
{
	struct reader handle = get_opaque(reader, HANDLE_MAX);
	uint32_t index = get32(&handle);
	struct node *node = node_numbered(get32(&handle));
	uint32_t given_in = get32(&handle);
	*object = (struct object){.state = STATUS_BADHANDLE};
	if (handle.failed || index >= export_count || !node)
		return;
	object->export = &exports[index];
	object->node = node;
	object->state = given_in == generation_of(object) ? STATUS_OK : STATUS_STALE;
}

static status refresh(struct object *object)
{
	if (object->state != STATUS_OK || !object->node)
		return object->state;
	return node_stat(object->node, &object->stat);
}

status export_admit(struct call *call)
{
	const struct share *export = call->object.export;
	if (!export)
		return STATUS_BADHANDLE;
	if (export->secure && call->peer.port >= IPPORT_RESERVED)
		return export->secure == LIKE_LINUX ? STATUS_PERM : STATUS_AUTH_TOOWEAK;
	if (export->squash && call->user.uid == 0)
		call->user = (struct identity){.uid = NOBODY, .gid = NOBODY};
	status result = refresh(&call->object);
	if (result == STATUS_OK)
		result = refresh(&call->other);
	if (result != STATUS_OK)
		return result;
	if (call->other.export && call->other.export != export)
		return STATUS_XDEV;
	return export->read_only && call->procedure->changes ? STATUS_ROFS : STATUS_OK;
}

status object_child(const struct call *call, const struct object *directory, const char *name,
                    struct object *child)
{
	bool at_top = directory->node == directory->export->root;
	*child = *directory;
	if (strcmp(name, ".") != 0 && !(at_top && strcmp(name, "..") == 0))
		child->node = node_find(directory->node, name, plan_has(&call->plan, DO_BY_PATH));
	if (!child->node)
		return status_of(-1);
	return node_stat(child->node, &child->stat);
}
