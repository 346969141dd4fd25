/* nfs://[USER@]HOST[:PORT]/PATH[?KEY=VALUE&...] and HOST:/PATH. */
#include "config/location.h"

#include "base/error.h"
#include "base/path.h"
#include "base/percent.h"
#include "config/option_table.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
#define FORMS "write nfs://HOST/PATH or HOST:/PATH"

enum { HOST_MAX = 255, LOCATION_MAX = 4 * PATH_LIMIT };

/* The length of the SCHEME in "SCHEME://", or 0. */
static size_t scheme_length(const char *text)
{
	size_t length = strspn(text, ALPHANUMERIC "+-.");

	return strncmp(text + length, "://", 3) == 0 ? length : 0;
}

int nfsc_is_location(const char *text)
{
	const char *slash = text ? strchr(text, '/') : NULL;

	return slash && slash - text >= 2 && slash[-1] == ':';
}

static char *keep(nfsc_location *location, const char *text, size_t length)
{
	return arena_copy(&location->arena, text, length);
}

static int fail_nul(nfsc_error *error)
{
	return FAIL_USAGE(error, "a location cannot hold a NUL (%%00)");
}

/* Ends the host where its port or the authority does, and returns what follows it. */
static int split_host(nfsc_location *location, char *host, char **rest, nfsc_error *error)
{
	bool is_bracketed = host[0] == '[';
	size_t length;

	host += is_bracketed;
	length = strspn(host, is_bracketed ? ALPHANUMERIC ":.%-_" : ALPHANUMERIC ".-_");
	*rest = host + length + is_bracketed;
	if (!is_bracketed && strchr(host, ':') != strrchr(host, ':'))
		return FAIL_USAGE(error, "an IPv6 address needs brackets, as in nfs://[::1]/PATH");
	if (length == 0 && (!*host || *host == ':'))
		return FAIL_USAGE(error, "the host is missing: " FORMS);
	if (length == 0 || length > HOST_MAX || (is_bracketed && host[length] != ']') ||
	    (**rest && **rest != ':') || strchr(host, '%') != strrchr(host, '%') ||
	    host[length - 1] == '%')
		return FAIL_USAGE(error, "'%.100s' is not a host name or address",
		                  host - is_bracketed);
	if (!(location->host = keep(location, host, length)))
		return fail_memory(error);
	/* A URL writes the "%" before an IPv6 zone as "%25". */
	if ((host = strstr(location->host, "%25")) && host[3])
		memmove(host + 1, host + 3, strlen(host + 3) + 1);
	return 0;
}

static int parse_authority(nfsc_location *location, const char *text, size_t length,
                           nfsc_error *error)
{
	char *authority = keep(location, text, length), *at, *rest;
	int result;

	if (!authority)
		return fail_memory(error);
	if ((at = strrchr(authority, '@'))) {
		*at = '\0';
		location->user = *authority ? authority : NULL;
		if (strchr(authority, ':'))
			return FAIL_USAGE(error, "a location takes no password: NFS has none, and "
			                         "Kerberos uses the ticket from kinit");
		if (!percent_decode(authority))
			return fail_nul(error);
	}
	if ((result = split_host(location, at ? at + 1 : authority, &rest, error)) < 0)
		return result;
	if (!rest[0] || !rest[1])
		return 0;
	location->port = rest + 1;
	result = nfsc_options_set(location->options, "nfsport", location->port, error);
	if (result == -EINVAL)
		return FAIL_USAGE(error, "bad port %.100s: it must be from 1 to 65535",
		                  location->port);
	return result;
}

/* What was percent-encoded is literal, so the pattern has it behind a backslash. */
static int make_pattern(nfsc_location *location, const char *raw, nfsc_error *error)
{
	const char *bracket = strchr(raw, '[');
	char *out;

	if (!strchr(raw, '*') && !(bracket && strchr(bracket, ']')))
		return 0;
	if (!(out = location->pattern = arena_allocate(&location->arena, 2 * strlen(raw) + 1)))
		return fail_memory(error);
	while (*raw) {
		bool was_encoded;
		char byte = percent_next(&raw, &was_encoded);

		if (byte == '\\' || (was_encoded && strchr("*?[]!^-", byte)))
			*out++ = '\\';
		*out++ = byte;
	}
	*out = '\0';
	return 0;
}

static int parse_query(nfsc_location *location, const char *query, nfsc_error *error)
{
	char *items = keep(location, query, strlen(query)), *rest;
	int result = 0;

	if (!items || !(location->query = keep(location, query, strlen(query))))
		return fail_memory(error);
	if (!strchr(items, '=') && !strchr(items, '&') && !option_find(items))
		return FAIL_USAGE(error, "'?%.100s' is no option; write a '?' in a name as %%3F",
		                  items);
	for (char *item = strtok_r(items, "&", &rest); item && result == 0;
	     item = strtok_r(NULL, "&", &rest))
		result = percent_decode(item) ? options_set_item(location->options, item, error)
		                              : fail_nul(error);
	/* `items` has been cut down to the first key. */
	if (result == -EINVAL && !option_find(items))
		error_hint(error, "%s; or write a '?' in a name as %%3F", option_advice(items));
	return result;
}

static int parse_url(nfsc_location *location, const char *text, nfsc_error *error)
{
	const char *path = text + strcspn(text, "/?"), *query = path + strcspn(path, "?");
	int result = parse_authority(location, text, (size_t)(path - text), error);

	if (result < 0)
		return result;
	if (!(location->path = keep(location, path, (size_t)(query - path))))
		return fail_memory(error);
	if ((result = make_pattern(location, location->path, error)) < 0)
		return result;
	if (!percent_decode(location->path))
		return fail_nul(error);
	return *query ? parse_query(location, query + 1, error) : 0;
}

static int parse(nfsc_location *location, const char *text, nfsc_error *error)
{
	size_t scheme = scheme_length(text);
	const char *path = strchr(text, '/');

	if (strnlen(text, LOCATION_MAX + 1) > LOCATION_MAX)
		return FAIL_USAGE(error, "the location is over the limit of %d bytes",
		                  LOCATION_MAX);
	if (scheme == 3 && strncasecmp(text, "nfs", scheme) == 0)
		return parse_url(location, text + strlen("nfs://"), error);
	if (scheme > 0)
		return FAIL_USAGE(error, "the scheme %.*s:// is not supported: " FORMS,
		                  (int)LESSER(scheme, 100), text);
	if (!nfsc_is_location(text))
		return FAIL_USAGE(error, "not a location on a server: " FORMS);
	if (!(location->path = keep(location, path, strlen(path))))
		return fail_memory(error);
	location->may_lack_slash = strncasecmp(text, "nfs:/", strlen("nfs:/")) == 0;
	return parse_authority(location, text, (size_t)(path - 1 - text), error);
}

nfsc_location *nfsc_location_parse(const char *text, nfsc_error *error)
{
	nfsc_location *location;

	if (!text)
		return NULL_AFTER(FAIL_MISUSE(error));
	if (!(location = calloc(1, sizeof *location)))
		return NULL_AFTER(fail_memory(error));
	if ((location->options = nfsc_options_new(error)) && parse(location, text, error) == 0)
		return location;
	nfsc_location_free(location);
	return NULL;
}

void nfsc_location_free(nfsc_location *location)
{
	if (!location)
		return;
	nfsc_options_free(location->options);
	arena_free(&location->arena);
	free(location);
}

const char *nfsc_location_host(const nfsc_location *location)
{
	return location ? location->host : NULL;
}

const char *nfsc_location_path(const nfsc_location *location)
{
	return location ? location->path : NULL;
}

const char *nfsc_location_pattern(const nfsc_location *location)
{
	return location ? location->pattern : NULL;
}

const nfsc_options *nfsc_location_options(const nfsc_location *location)
{
	return location ? location->options : NULL;
}

static size_t length_of(const char *text)
{
	return text ? strlen(text) : 0;
}

char *nfsc_location_url(const nfsc_location *location, const char *path, nfsc_error *error)
{
	bool is_bracketed;
	char *url, *end;

	if (!location || (path && path[0] && path[0] != '/'))
		return NULL_AFTER(FAIL_MISUSE(error));
	path = path ? path : location->path;
	url = malloc(sizeof "nfs://@[]:?" +
	             3 * (length_of(location->user) + strlen(location->host) +
	                  length_of(location->port) + strlen(path) + length_of(location->query)));
	if (!url)
		return NULL_AFTER(fail_memory(error));
	is_bracketed = strpbrk(location->host, ":%") != NULL;
	end = stpcpy(url, "nfs://");
	if (location->user)
		end = stpcpy(percent_encode(end, location->user, "-._~"), "@");
	end = percent_encode(stpcpy(end, is_bracketed ? "[" : ""), location->host, "-._:");
	end = stpcpy(end, is_bracketed ? "]" : "");
	if (location->port)
		end = stpcpy(stpcpy(end, ":"), location->port);
	end = percent_encode(end, path, "/-._~+,=:@");
	if (location->query)
		percent_encode(stpcpy(end, "?"), location->query, "/-._~+,=:@&%");
	return url;
}
