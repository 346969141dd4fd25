/* A whole path in one compound, across exports (RFC 5661, 18.13 and 18.14). */
#include "base/error.h"
#include "nfs4/exports.h"
#include "nfs4/ops.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The limits come along, so that a file can be read with no call between. */
#define LOOKUP_ATTRS (ATTRS_OF_FILE | ATTR(MAXREAD) | ATTR(MAXWRITE))

enum {
	FIXED_STEPS = 4, /* SEQUENCE, PUTFH, the root's GETATTR and SECINFO_NO_NAME */
	STEPS_PER_NAME = 3,
	ROOM_PER_NAME = 64 /* beside the name itself */
};

struct lookup {
	const nfsc_handle *directory;
	const struct component *names;
	size_t asked, count; /* the names that were sent, and those that were found */
	struct proto_file *found;
	struct nfs4_attrs attrs[PROTO_LOOKUP_MAX];
	struct proto_flavors last_flavors; /* of the last name; none if unknown */
	bool from_reserved_port;
};

static bool is_at_root(const struct proto_route *route)
{
	const struct nfs4_export *export = nfs4_export_of(route);

	return export && strcmp(export->head.path, "/") == 0;
}

static size_t build(const struct proto_route *route, struct lookup *lookup,
                    struct compound *compound, struct nfs4_attrs *own)
{
	size_t most = (session_of(route)->operations_max - FIXED_STEPS) / STEPS_PER_NAME;
	size_t first_step, count = 0;

	compound_begin(compound, lookup->directory);
	if (own)
		compound_getattr(compound, LOOKUP_ATTRS, own);
	first_step = compound->plan.count;
	while (count < LESSER(lookup->asked, most) &&
	       lookup->names[count].length + ROOM_PER_NAME < compound_room(compound)) {
		const name4 name = name_to_wire(lookup->names[count]);

		lookup->found[count] = (struct proto_file){0};
		compound_add(compound, OP_LOOKUP, &name, NULL);
		compound_add(compound, OP_GETFH, NULL, &lookup->found[count].handle);
		compound_getattr(compound, LOOKUP_ATTRS, &lookup->attrs[count++]);
	}
	compound_end_required(compound);
	lookup->last_flavors.count = 0;
	if (is_at_root(route) && !route->has_given_flavor)
		compound_add(compound, OP_SECINFO_NO_NAME, &(u_int){0}, &lookup->last_flavors);
	return first_step;
}

/* The first compound of a session is built before its limits are known. */
static int send_names(const struct proto_route *route, struct lookup *lookup, nfsc_error *error)
{
	struct nfs4_export *export = nfs4_export_of(route);
	bool wants_own = export && !export->has_fsid;
	struct compound compound;
	struct nfs4_attrs own;
	struct nfs4_call call;
	size_t first_step;
	int result;

	do {
		first_step = build(route, lookup, &compound, wants_own ? &own : NULL);
		result = nfs4_call(&call, route, &compound, NULL, error);
		lookup->from_reserved_port = call.rpc.outcome.from_reserved_port;
		nfs4_release(&call);
	} while (nfs4_is(result, error, NFS4ERR_TOO_MANY_OPS) &&
	         compound.plan.count > session_of(route)->operations_max);
	if (wants_own && call.reply.done >= first_step)
		nfs4_export_note(session_of(route), export, &own);
	lookup->count = (GREATER(call.reply.done, first_step) - first_step) / STEPS_PER_NAME;
	for (size_t i = 0; i < lookup->count; i++) {
		if (nfs4_attrs_require(&lookup->attrs[i], &lookup->found[i].attrs, error) < 0) {
			lookup->count = i;
			return -EPROTO;
		}
		if (lookup->found[i].attrs.type != NFSC_TYPE_DIRECTORY) {
			lookup->count = i + 1;
			return 0;
		}
	}
	/* Another call gets further, or says more about why it cannot. */
	if (lookup->count > 0 && nfs4_is_refusal(result, error) && result != -ENOENT)
		return 0;
	return result;
}

/* The export that starts at name `index`. NULL without memory. */
static struct nfs4_export *export_at(const struct proto_route *route, const struct lookup *lookup,
                                     size_t index, const struct proto_flavors *flavors)
{
	const char *directory = handle_equals(lookup->directory, &nfs4_root_handle) ? "/"
	                        : route->directory_path ? route->directory_path
	                                                : ".";
	size_t size = strlen(directory) + 1;
	struct nfs4_export *export;
	char *path;

	for (size_t i = 0; i <= index; i++)
		size += lookup->names[i].length + 1;
	if (!(path = malloc(size)))
		return NULL;
	memcpy(path, directory, strlen(directory) + 1);
	for (size_t i = 0; i <= index; i++)
		path_append(path, path, lookup->names[i]);
	export = nfs4_export_at(session_of(route), path, flavors);
	free(path);
	return export;
}

static bool is_last_export(const struct lookup *lookup, size_t index)
{
	return lookup->found[index].attrs.fsid == lookup->found[lookup->count - 1].attrs.fsid;
}

/* Marks where exports start. After one that calls for another identity, the rest is asked again. */
static int mark_exports(const struct proto_route *route, struct lookup *lookup, int result,
                        nfsc_error *error)
{
	struct nfs4_export *export = nfs4_export_of(route);

	for (size_t i = 0; i < lookup->count; i++) {
		bool has_flavors = lookup->last_flavors.count > 0 && is_last_export(lookup, i);

		if (nfs4_export_ends_at(export, lookup->found[i].attrs.fsid)) {
			export = export_at(route, lookup, i,
			                   has_flavors ? &lookup->last_flavors
			                               : &export->head.flavors);
			if (!export) {
				lookup->count = i;
				return fail_memory(error);
			}
			lookup->found[i].export = &export->head;
			route->server->has_accepted = true;
		}
		nfs4_export_note(session_of(route), export, &lookup->attrs[i]);
		if (export && proto_route_to(route, &export->head).auth != route->auth) {
			lookup->count = i + 1;
			return 0;
		}
	}
	return result;
}

/* The first name is an export that refuses the route's flavour. */
static int enter_securely(const struct proto_route *route, struct lookup *lookup, nfsc_error *error)
{
	struct nfs4_export *export = NULL;
	struct proto_flavors flavors;
	struct proto_route other;
	nfsc_error ignored;
	int result;

	if (nfs4_get_flavors(route, lookup->directory, lookup->names, &flavors, &ignored) == 0)
		export = export_at(route, lookup, 0, &flavors);
	if (!export || (other = proto_route_to(route, &export->head)).auth == route->auth)
		return error_result(error->code);
	other.export = NULL;
	lookup->asked = 1;
	if ((result = send_names(&other, lookup, error)) < 0)
		return result;
	nfs4_export_note(session_of(route), export, &lookup->attrs[0]);
	lookup->found[0].export = &export->head;
	return 0;
}

/* Appends the components of a pathname4 (RFC 5661, 11.9) to `text`. */
static bool read_pathname(XDR *xdr, char *text, size_t size)
{
	name4 name;
	u_int count;
	bool is_valid = xdr_u_int(xdr, &count);

	while (is_valid && count-- > 0 && (is_valid = xdr_name4(xdr, &name)))
		snprintf(text + strlen(text), size - strlen(text), "/%.*s", (int)name.size,
		         name.bytes);
	return is_valid;
}

static void name_new_place(const struct proto_route *route, const struct lookup *lookup,
                           nfsc_error *error)
{
	const name4 name = name_to_wire(lookup->names[0]);
	name4 server = {0}, other;
	struct compound compound;
	struct nfs4_attrs attrs;
	struct nfs4_call call;
	u_int places, servers;
	char path[256] = "";
	nfsc_error ignored;
	XDR xdr;
	bool is_valid;

	compound_begin(&compound, lookup->directory);
	compound_add(&compound, OP_LOOKUP, &name, NULL);
	compound_getattr(&compound, ATTR(FS_LOCATIONS), &attrs);
	is_valid = nfs4_call(&call, route, &compound, NULL, &ignored) == 0;
	nfs4_decode_data(&xdr, attrs.list);
	is_valid = is_valid && read_pathname(&xdr, path, sizeof path) && xdr_u_int(&xdr, &places) &&
	           places > 0 && xdr_u_int(&xdr, &servers) && servers > 0 &&
	           xdr_name4(&xdr, &server);
	while (is_valid && --servers > 0)
		is_valid = xdr_name4(&xdr, &other);
	path[0] = '\0';
	if (is_valid && read_pathname(&xdr, path, sizeof path))
		error_hint(error, "the server refers to nfs://%.*s%s", (int)server.size,
		           server.bytes, path);
	nfs4_release(&call);
}

/* With fsid=0, Linux leaves the path of that export out of every other. */
static bool hint_at_shorter_path(const struct proto_route *route, const struct lookup *lookup,
                                 nfsc_error *error)
{
	struct proto_file found[PROTO_LOOKUP_MAX];
	struct lookup shorter = {.directory = &nfs4_root_handle, .found = found};
	char path[sizeof error->hint / 2] = "";
	nfsc_error ignored;

	for (size_t skipped = 1; skipped < lookup->asked; skipped++) {
		shorter.names = lookup->names + skipped;
		shorter.asked = lookup->asked - skipped;
		if (send_names(route, &shorter, &ignored) < 0 && !nfs4_is_refusal(-1, &ignored))
			break;
		if (shorter.count == 0 || shorter.count + 1 < shorter.asked)
			continue;
		for (size_t i = 0; i < shorter.count; i++)
			snprintf(path + strlen(path), sizeof path - strlen(path), "/%.*s",
			         (int)shorter.names[i].length, shorter.names[i].name);
		error_hint(error, "%s exists: NFSv4's paths start at the export that has fsid=0",
		           path);
		return true;
	}
	return false;
}

/* The path ends before it has entered any export but the root, which may be none. */
static void hint_at_exports(const struct proto_route *route, const struct lookup *lookup,
                            nfsc_error *error)
{
	char listed[sizeof error->hint];
	const struct exports *exports;
	nfsc_error ignored;

	if (!session_of(route)->has_found_name && lookup->count == 0 &&
	    hint_at_shorter_path(route, lookup, error))
		return;
	if (exports_of(route, &exports, &ignored) < 0 || exports_find(exports, "/", 1))
		return;
	exports_hint(exports, error);
	snprintf(listed, sizeof listed, "%s",
	         exports->items.count > 0 ? error->hint : "the server shows this host no export");
	error_hint(
		error, "%.300s%s", listed,
		lookup->from_reserved_port
			? ""
			: "; it may hide one that requires a source port below 1024: run as root "
			  "or with CAP_NET_BIND_SERVICE, or give it the 'insecure' option");
}

static bool ends_outside_exports(const struct proto_route *route, const struct lookup *lookup)
{
	return is_at_root(route) &&
	       (lookup->count == 0 ||
	        !nfs4_export_ends_at(nfs4_export_of(route),
	                             lookup->found[lookup->count - 1].attrs.fsid));
}

int nfs4_lookup(const struct proto_route *route, const nfsc_handle *directory,
                const struct component *names, size_t *count, struct proto_file *found,
                nfsc_error *error)
{
	struct lookup lookup = {
		.directory = directory, .names = names, .asked = *count, .found = found};
	int result = send_names(route, &lookup, error);

	/* Ganesha hides an export from a source port that it would refuse. */
	if (result == -ENOENT && ends_outside_exports(route, &lookup) &&
	    !lookup.from_reserved_port && rpc_service_reserve(route->server->nfs))
		result = send_names(route, &lookup, error);
	if (result == -ENOENT && !route->wants_no_hints && ends_outside_exports(route, &lookup))
		hint_at_exports(route, &lookup, error);
	if (nfs4_is(result, error, NFS4ERR_MOVED))
		name_new_place(route, &lookup, error);
	if (nfs4_is(result, error, NFS4ERR_WRONGSEC) && !route->has_given_flavor)
		result = enter_securely(route, &lookup, error);
	else
		result = mark_exports(route, &lookup, result, error);
	if ((*count = lookup.count) > 0)
		session_of(route)->has_found_name = true;
	return result;
}

int nfs4_parent(const struct proto_route *route, const nfsc_handle *directory,
                struct proto_file *found, nfsc_error *error)
{
	struct compound compound;
	struct nfs4_attrs attrs;
	nfsc_handle root = {0};
	int result;

	*found = (struct proto_file){.handle = *directory};
	compound_begin(&compound, directory);
	compound_add(&compound, OP_LOOKUPP, NULL, NULL);
	compound_add(&compound, OP_GETFH, NULL, &found->handle);
	compound_getattr(&compound, ATTRS_OF_FILE, &attrs);
	compound_end_required(&compound);
	compound_put(&compound, &nfs4_root_handle);
	compound_add(&compound, OP_GETFH, NULL, &root);
	/* The root is its own parent. */
	if ((result = nfs4_run(route, &compound, NULL, error)) == -ENOENT)
		return route->ops->getattr(route, directory, &found->attrs, error);
	if (result < 0)
		return result;
	if (handle_equals(&found->handle, &root))
		found->handle = nfs4_root_handle;
	if ((result = nfs4_attrs_require(&attrs, &found->attrs, error)) == 0 &&
	    nfs4_export_ends_at(nfs4_export_of(route), found->attrs.fsid)) {
		struct nfs4_export *outer = nfs4_export_on(session_of(route), found->attrs.fsid);

		found->export = outer ? &outer->head : &route->server->unknown;
	}
	return result;
}
