#include "servers.h"

#include "memory.h"
#include "report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct server {
	struct server *next;
	char *root_url; /* holds the host and the location's options, and so tells servers apart */
	nfsc *client;
	atomic_bool given_up;
	atomic_bool skip_reported;
};

static nfsc_options *options;  /* of the flags */
static nfsc_options *defaults; /* of the environment */
static struct server *servers;
static bool want_stats;

void servers_open(void)
{
	options = must(nfsc_options_new(NULL));
}

/* Only once a server is named, so that a mistake in it does not stand in the way of --help. */
static const nfsc_options *environment(void)
{
	const char *list = getenv("NFSCLIENT_OPTIONS");
	nfsc_error error;

	if (defaults)
		return defaults;
	defaults = must(nfsc_options_new(NULL));
	if (list && *list && nfsc_options_parse(defaults, list, &error) < 0)
		report_fatal("NFSCLIENT_OPTIONS", &error);
	return defaults;
}

void servers_parse_options(const char *list)
{
	nfsc_error error;

	if (nfsc_options_parse(options, list, &error) < 0)
		report_fatal("-o", &error);
}

void servers_set_timeout(const char *seconds)
{
	nfsc_error error;

	if (nfsc_options_set(options, "timeout", seconds, &error) < 0)
		report_fatal("--timeout", &error);
}

void servers_want_stats(void)
{
	want_stats = true;
}

static void log_line(void *context, int level, const char *line)
{
	(void)context;
	(void)level;
	report_note(NULL, "%s", line);
}

nfsc_options *servers_options(const nfsc_location *location)
{
	const nfsc_options *lowest = environment();
	nfsc_options *merged = must(nfsc_options_new(NULL));
	int level = LESSER(report_verbosity(), NFSC_LOG_TRACE);
	nfsc_error error;

	if (nfsc_options_merge(merged, lowest, &error) < 0 ||
	    nfsc_options_merge(merged, options, &error) < 0 ||
	    nfsc_options_merge(merged, nfsc_location_options(location), &error) < 0 ||
	    (level > 0 && nfsc_options_set_log(merged, level, log_line, NULL, &error) < 0))
		report_fatal(NULL, &error);
	return merged;
}

static nfsc *new_client(const char *text, const nfsc_location *location)
{
	nfsc_options *merged = servers_options(location);
	nfsc_error error;
	nfsc *client = nfsc_new(text, merged, &error);

	nfsc_options_free(merged);
	if (!client)
		report_fatal(text, &error);
	return client;
}

/* The client of one that is new is NULL. */
static struct server *server_for(const nfsc_location *location)
{
	char *root_url = must(nfsc_location_url(location, "/", NULL));
	struct server **link = &servers;

	while (*link && strcmp((*link)->root_url, root_url) != 0)
		link = &(*link)->next;
	if (*link) {
		free(root_url);
	} else {
		*link = must(calloc(1, sizeof **link));
		(*link)->root_url = root_url;
	}
	return *link;
}

nfsc *servers_client(const char *text, const nfsc_location *location)
{
	struct server *server = server_for(location);

	if (!server->client)
		server->client = new_client(text, location);
	return server->client;
}

void servers_keep(const nfsc_location *location, nfsc *client)
{
	struct server *server = server_for(location);

	nfsc_free(server->client);
	server->client = client;
}

const char *servers_option(const nfsc_location *location, const char *key)
{
	const char *value = nfsc_options_get(nfsc_location_options(location), key);

	if (!value)
		value = nfsc_options_get(options, key);
	return value ? value : nfsc_options_get(environment(), key);
}

void servers_cancel(void)
{
	for (struct server *server = servers; server; server = server->next)
		nfsc_cancel(server->client);
}

void servers_report(nfsc *client, const char *location, const nfsc_error *error)
{
	struct server *server = servers;

	while (server && server->client != client)
		server = server->next;
	/* A server that says that one file is busy may still serve the others. */
	bool silent = error->code == ETIMEDOUT && !nfsc_error_is_answer(error);
	bool given_up = server && server->given_up;

	if (given_up && (silent || error->code == ECANCELED) && !error->outcome_unknown) {
		if (!atomic_exchange(&server->skip_reported, true))
			report_failure(
				NFSC_KIND_UNREACHABLE, location,
				"skipped, with all else on this server: it stopped answering");
		return;
	}
	report_error(location, error);
	if (server && silent) {
		server->given_up = true;
		nfsc_cancel(client);
	}
}

static void print_stats(const struct server *server)
{
	nfsc_counters counters = {0};

	if (nfsc_get_counters(server->client, &counters, NULL) < 0)
		return;
	report_note(server->root_url,
	            "%" PRIu64 " calls, %" PRIu64 " retries, %" PRIu64 " connections, %" PRIu64
	            " bytes sent, %" PRIu64 " bytes received, round trip %.3f ms (least %.3f ms)",
	            counters.calls, counters.retries, counters.connections, counters.bytes_sent,
	            counters.bytes_received, (double)counters.rtt_mean_ns / 1e6,
	            (double)counters.rtt_min_ns / 1e6);
}

void servers_close(void)
{
	while (servers) {
		struct server *server = servers;

		if (want_stats)
			print_stats(server);
		servers = server->next;
		nfsc_free(server->client);
		free(server->root_url);
		free(server);
	}
	nfsc_options_free(options);
	nfsc_options_free(defaults);
	options = defaults = NULL;
}
