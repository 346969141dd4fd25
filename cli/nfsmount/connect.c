#include "connect.h"

#include "../common/failure.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "../common/servers.h"
#include "../common/tool.h"
#include "base/attrs.h"
#include "mount.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>

/* In seconds: for the first contact, and for NFSv4 once NFSv3 has answered. */
static const char first_timeout[] = "60", nfs4_timeout[] = "3";

struct connection {
	nfsc *client;
	nfsc_node *root;
	nfsc_attrs attrs;
	int version;
};

static atomic_bool is_connected;

/* Until then, trouble is part of choosing a version, or ends in a message of its own. */
static void log_trouble(void *context, int level, const char *line)
{
	(void)context;
	(void)level;
	if (is_connected)
		report_note(NULL, "%s", line);
}

static void disconnect(struct connection *connection)
{
	nfsc_node_unref(connection->root);
	nfsc_free(connection->client);
}

/* With allow_other, the check must not pass by a Kerberos ticket that the users' calls lack. */
static nfsc *view_for_check(nfsc *client, const char *timeout, nfsc_error *error)
{
	nfsc_options *options = must(nfsc_options_new(NULL));
	nfsc *view = NULL;

	if (nfsc_options_set(options, "timeout", timeout, error) == 0 &&
	    (!mount.settings.allows_others || nfsc_options_set(options, "sec", "sys", error) == 0))
		view = nfsc_view(client, options, error);
	nfsc_options_free(options);
	return view;
}

static bool find_root(struct connection *connection, const nfsc_options *options,
                      const char *timeout, nfsc_error *error)
{
	nfsc *view = NULL;
	bool is_found =
		(connection->client = nfsc_new(mount.settings.source, options, error)) &&
		(view = view_for_check(connection->client, timeout, error)) &&
		(connection->root = nfsc_lookup(view, NULL, "", 0, &connection->attrs, error)) &&
		(connection->version = nfsc_get_version(view, error)) > 0;

	nfsc_free(view);
	if (is_found && connection->attrs.type != NFSC_TYPE_DIRECTORY)
		return nfsc_error_set(error, ENOTDIR, "cannot mount") == 0;
	return is_found;
}

/* Where only other services' ports are given, port 2049 may be another server's. */
static bool may_try_nfs4(const nfsc_options *options)
{
	const char *version = nfsc_options_get(options, "version");

	if (version && strcasecmp(version, "auto") != 0)
		return false;
	return nfsc_options_get(options, "nfsport") || !(nfsc_options_get(options, "mountport") ||
	                                                 nfsc_options_get(options, "rpcbindport"));
}

/* Paths can differ between the versions, and a location must mean what it does to the tools. */
static void prefer_nfs4(struct connection *connection, nfsc_options *options)
{
	struct connection other = {0};
	nfsc_error error;

	if (nfsc_options_set(options, "version", "4", &error) == 0 &&
	    find_root(&other, options, nfs4_timeout, &error) &&
	    !fileids_differ(&other.attrs, &connection->attrs)) {
		disconnect(connection);
		*connection = other;
	} else {
		disconnect(&other);
	}
}

static _Noreturn void give_up(struct connection *connection, nfsc_options *options,
                              nfsc_error *error)
{
	if (mount.settings.allows_others && error->kind == NFSC_KIND_DENIED)
		failure_hint(error, "allow_other needs an export with sec=sys");
	report_error(mount.settings.source, error);
	disconnect(connection);
	nfsc_options_free(options);
	exit(tool_finish());
}

nfsc_node *connect_to_location(nfsc_attrs *attrs)
{
	nfsc_options *options = servers_options(mount.settings.location);
	const char *timeout = servers_option(mount.settings.location, "timeout");
	struct connection connection = {0};
	nfsc_error error;

	if ((!report_is_verbose() &&
	     nfsc_options_set_log(options, NFSC_LOG_INFO, log_trouble, NULL, &error) < 0) ||
	    (!timeout && nfsc_options_set(options, "timeout", "0", &error) < 0) ||
	    (mount.settings.is_read_only &&
	     nfsc_options_set(options, "readonly", NULL, &error) < 0) ||
	    !find_root(&connection, options, timeout ? timeout : first_timeout, &error))
		give_up(&connection, options, &error);
	if (connection.version == 3 && may_try_nfs4(options))
		prefer_nfs4(&connection, options);
	nfsc_options_free(options);
	servers_keep(mount.settings.location, connection.client);
	is_connected = true;
	mount.client = connection.client;
	mount.version = connection.version;
	mount.fsid = connection.attrs.fsid;
	*attrs = connection.attrs;
	return connection.root;
}
