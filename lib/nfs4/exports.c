#include "nfs4/exports.h"

#include <stdlib.h>
#include <string.h>

enum { SECINFO_STYLE4_CURRENT_FH = 0 };

/* Where the URL names a user, only Kerberos will do. The server says if it wants another. */
int nfs4_exports_init(struct session *session)
{
	const struct proto_flavors any = {.count = 2, .items = {FLAVOR_SYS, FLAVOR_KRB5}};

	session->root = nfs4_export_at(session, "/", &any);
	return session->root ? 0 : -ENOMEM;
}

void nfs4_exports_free(struct session *session)
{
	for (struct nfs4_export *export = session->exports, *next; export; export = next) {
		next = export->next;
		free(export);
	}
}

static bool flavors_equal(const struct proto_flavors *a, const struct proto_flavors *b)
{
	return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

struct nfs4_export *nfs4_export_at(struct session *session, const char *path,
                                   const struct proto_flavors *flavors)
{
	size_t size = strlen(path) + 1;
	struct nfs4_export *export;

	pthread_mutex_lock(&session->lock);
	for (export = session->exports; export; export = export->next)
		if (strcmp(export->head.path, path) == 0 &&
		    flavors_equal(&export->head.flavors, flavors))
			break;
	if (!export && (export = calloc(1, sizeof *export + size))) {
		export->head.path = memcpy(export + 1, path, size);
		export->head.flavors = *flavors;
		export->next = session->exports;
		session->exports = export;
	}
	pthread_mutex_unlock(&session->lock);
	return export;
}

struct nfs4_export *nfs4_export_on(struct session *session, uint64_t fsid)
{
	struct nfs4_export *export;

	pthread_mutex_lock(&session->lock);
	for (export = session->exports; export; export = export->next)
		if (export->has_fsid && export->fsid == fsid)
			break;
	pthread_mutex_unlock(&session->lock);
	return export;
}

void nfs4_export_note(struct session *session, struct nfs4_export *export,
                      const struct nfs4_attrs *attrs)
{
	if (!export)
		return;
	export->fsid = nfs4_attrs_to_public(attrs).fsid;
	export->has_fsid = true;
	if (!export->head.has_limits && (attrs->mask & ATTR(MAXREAD))) {
		nfsc_limits limits = nfs4_limits_of(session, attrs);

		proto_note_limits(&export->head, &limits);
	}
}

bool nfs4_export_ends_at(const struct nfs4_export *export, uint64_t fsid)
{
	return export && export->has_fsid && export->fsid != fsid;
}

/* RFC 5661, 18.29 and 18.45. Neither is refused for the flavour of the file that it asks about. */
int nfs4_get_flavors(const struct proto_route *route, const nfsc_handle *handle,
                     const struct component *name, struct proto_flavors *flavors, nfsc_error *error)
{
	const name4 wire = name ? name_to_wire(*name) : (name4){0};
	struct compound compound;
	struct nfs4_call call;
	int result;

	compound_begin(&compound, handle);
	if (name)
		compound_add(&compound, OP_SECINFO, &wire, flavors);
	else
		compound_add(&compound, OP_SECINFO_NO_NAME, &(u_int){SECINFO_STYLE4_CURRENT_FH},
		             flavors);
	nfs4_start(&call, route, &compound, NULL);
	result = nfs4_finish(&call, error);
	nfs4_release(&call);
	return result;
}

bool nfs4_negotiate(const struct proto_route *route, const nfsc_handle *handle,
                    struct proto_route *other)
{
	struct session *session = session_of(route);
	bool is_root = handle_equals(handle, &nfs4_root_handle);
	struct nfs4_export *export = NULL;
	struct proto_flavors flavors;
	nfsc_error ignored;

	if (route->has_given_flavor || !route->export)
		return false;
	if (nfs4_get_flavors(route, handle, NULL, &flavors, &ignored) == 0)
		export = nfs4_export_at(session, is_root ? "/" : ".", &flavors);
	if (!export)
		return false;
	if (is_root)
		session->root = export;
	*other = proto_route_to(route, &export->head);
	return other->auth != route->auth;
}

int nfs4_root(const struct proto_route *route, const char *path, enum proto_search search,
              struct proto_root *root, nfsc_error *error)
{
	(void)path;
	(void)search;
	(void)error;
	*root = (struct proto_root){.export = &session_of(route)->root->head,
	                            .handle = nfs4_root_handle};
	return 0;
}
