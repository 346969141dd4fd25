#include "server.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The longest export that holds the path, and what is left of the path. */
static struct share *export_holding(char *path, char **rest)
{
	struct share *best = NULL;
	for (size_t i = 0; i < export_count; i++) {
		size_t size = strcmp(exports[i].path, "/") == 0 ? 0 : strlen(exports[i].path);
		if (exports[i].admission != USES_OUTER_EXPORT &&
		    strncmp(path, exports[i].path, size) == 0 &&
		    (path[size] == '/' || !path[size]) && (!best || path + size > *rest)) {
			best = &exports[i];
			*rest = path + size;
		}
	}
	return best;
}

static status follow(const struct object *directory, const char *name, struct object *object)
{
	char path[2 * TEXT_MAX];
	snprintf(path, sizeof path, "%s/%s", node_path(directory->node), name);
	object->node = node_find(NULL, path, false);
	return status_of(object->node ? 0 : -1);
}

static status descend(const struct call *call, struct object *object, char *path)
{
	for (const char *name; (name = strsep(&path, "/"));) {
		if (!*name)
			continue;
		if (plan_has(&call->plan, DO_ROOT_ONLY))
			return STATUS_ACCES;
		struct object directory = *object;
		char stored[TEXT_MAX + 1];
		snprintf(stored, sizeof stored, "%s", name);
		respell(call, &directory, stored);
		status result = object_child(call, &directory, stored, object);
		if (result == STATUS_OK && S_ISLNK(object->stat.st_mode))
			result = follow(&directory, stored, object);
		if (result != STATUS_OK)
			return result;
	}
	return STATUS_OK;
}

static void put_flavors(struct buffer *out, const char *list)
{
	size_t start = out->size;
	put32(out, 0);
	for (char *end; *list; list = end + (*end != '\0'))
		put32(out, (uint32_t)strtoul(list, &end, 0));
	set32(out, start, (uint32_t)(out->size - start) / 4 - 1);
}

status mount_mnt(struct call *call, struct buffer *out)
{
	const char *flavors = call->plan.words[DO_FLAVORS].text;
	char path[sizeof call->name], *rest = NULL;
	memcpy(path, call->name, sizeof path);
	struct share *export =
		plan_has(&call->plan, DO_ANY_PATH) ? exports : export_holding(path, &rest);
	bool unreserved = call->peer.port >= IPPORT_RESERVED;
	if (!export || export->admission == REFUSES || (unreserved && export->secure == LIKE_LINUX))
		return STATUS_ACCES;
	if (unreserved && export->secure == LIKE_MACOS)
		return STATUS_AUTH_TOOWEAK;
	struct object object = {.export = export, .node = export->root};
	status result = descend(call, &object, rest);
	if (result != STATUS_OK)
		return result;
	put_handle(out, call, &object);
	put_flavors(out, flavors ? flavors : "1");
	return STATUS_OK;
}

status mount_dump(struct call *call, struct buffer *out)
{
	(void)call;
	put32(out, false);
	return STATUS_OK;
}

static const char *clients_of(const struct share *export)
{
	return export->clients ? export->clients : export->admission == ADMITS ? "*" : "192.0.2.1";
}

static void put_export(struct buffer *out, const char *path, size_t size, const char *clients)
{
	put32(out, true);
	put_opaque(out, path, size);
	for (size_t length; *clients; clients += length + (clients[length] != '\0')) {
		length = strcspn(clients, " ");
		put32(out, true);
		put_opaque(out, clients, length);
	}
	put32(out, false);
}

status mount_export(struct call *call, struct buffer *out)
{
	const struct value *list = &call->plan.words[DO_EXPORTS];
	for (size_t i = 0; !list->text && i < export_count; i++)
		if (!exports[i].unlisted)
			put_export(out, exports[i].path, strlen(exports[i].path),
			           clients_of(&exports[i]));
	for (size_t start = 0, end = 0; list->text && start < list->size; start = ++end) {
		while (end < list->size && list->text[end] != ':')
			end++;
		put_export(out, list->text + start, end - start, "*");
	}
	for (size_t i = 0; i < plan_number(&call->plan, DO_MORE_EXPORTS, 0); i++) {
		char path[32];
		put_export(out, path, (size_t)snprintf(path, sizeof path, "/more/%zu", i), "*");
	}
	put32(out, false);
	return STATUS_OK;
}
