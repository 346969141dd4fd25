#include "remote.h"

#include "failure.h"
#include "flags.h"
#include "list.h"
#include "memory.h"
#include "partial_name.h"
#include "path.h"
#include "report.h"
#include "servers.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A remote, with what it owns. */
struct holder {
	struct remote remote;
	struct holder *next;
	char *text, *path, *tidy;
	nfsc_location *location;
	nfsc_matches *matches;
};

static struct holder *holders;

static struct holder *new_holder(char *text)
{
	struct holder *holder = must(calloc(1, sizeof *holder));

	holder->text = text;
	holder->next = holders;
	holders = holder;
	return holder;
}

void remote_free_all(void)
{
	while (holders) {
		struct holder *holder = holders;

		holders = holder->next;
		nfsc_matches_free(holder->matches);
		nfsc_location_free(holder->location);
		free(holder->tidy);
		free(holder->path);
		free(holder->text);
		free(holder);
	}
}

void remotes_append(struct remotes *remotes, const struct remote *remote)
{
	remotes->items = must_grow(remotes->items, remotes->count, sizeof(const struct remote *));
	remotes->items[remotes->count++] = remote;
}

bool remote_is_host(const struct remote *remote)
{
	return !*nfsc_location_path(remote->location) && strcmp(remote->path, "/") == 0;
}

const struct remote *remote_parse(const char *text, enum wildcards wildcards)
{
	struct holder *holder = new_holder(must(strdup(text)));
	nfsc_error error;
	nfsc_location *location = holder->location = nfsc_location_parse(text, &error);

	if (!location)
		report_fatal(text, &error);
	const char *path = nfsc_location_path(location);

	holder->tidy = must(path_tidy(path));
	holder->remote = (struct remote){
		.text = holder->text,
		.location = location,
		.client = servers_client(text, location),
		.path = *path ? path : "/",
		.tidy = holder->tidy,
		.pattern = wildcards == WILDCARDS_EXPAND ? nfsc_location_pattern(location) : NULL,
	};
	return &holder->remote;
}

struct remotes remote_parse_operands(int argc, char **argv, enum wildcards wildcards)
{
	/* Static, so that it is no leak if a bad item ends the program. */
	static struct list list;
	static struct remotes remotes;

	remotes = (struct remotes){0};
	if (optind == argc && !flags_files_from())
		report_usage("a location is needed, such as nfs://HOST/PATH");
	for (int i = optind; i < argc; i++)
		remotes_append(&remotes, remote_parse(argv[i], wildcards));
	if (!flags_files_from())
		return remotes;
	list = list_read(flags_files_from(), flags_nul());
	for (size_t i = 0; i < list.count; i++)
		remotes_append(&remotes,
		               remote_parse(list_unindent(list.items[i]), WILDCARDS_LITERAL));
	list_free(&list);
	return remotes;
}

static struct remote *new_beside(const struct remote *remote, const char *path)
{
	struct holder *holder = new_holder(must(nfsc_location_url(remote->location, path, NULL)));

	holder->path = must(strdup(path));
	holder->tidy = must(path_tidy(path));
	holder->remote = (struct remote){
		.text = holder->text,
		.location = remote->location,
		.client = remote->client,
		.path = holder->path,
		.tidy = holder->tidy,
	};
	return &holder->remote;
}

const struct remote *remote_beside(const struct remote *remote, const char *path)
{
	return new_beside(remote, path);
}

const struct remote *remote_parent(const struct remote *remote)
{
	char *path = must(path_directory(remote->tidy));
	const struct remote *parent = new_beside(remote, path);

	free(path);
	return parent;
}

static const struct remote *new_match(const struct remote *glob, const nfsc_entry *match)
{
	struct remote *remote = new_beside(glob, match->path);

	if (strcmp(match->path, glob->path) != 0)
		remote->match = match;
	return remote;
}

/* The operand as --glob reads it, or NULL if it has no wildcard. */
static const char *pattern_of(const struct remote *remote)
{
	if (strncmp(remote->text + strcspn(remote->text, "/"), "//", 2) == 0)
		return nfsc_location_pattern(remote->location);
	return strpbrk(remote->path, "*?[") ? remote->path : NULL;
}

static bool is_absence(int code)
{
	return code == ENOENT || code == ENOTDIR;
}

static void expand(const struct remote *remote, const char *pattern, enum partials partials,
                   bool must_match, struct remotes *into)
{
	const nfsc_entry *match;
	nfsc_error error;
	size_t found = 0;

	if (!pattern) {
		remotes_append(into, remote);
		return;
	}
	nfsc_matches *matches = nfsc_glob(remote->client, NULL, pattern, 0, &error);

	if (!matches) {
		if (must_match || !is_absence(error.code))
			remote_report(remote, "", &error);
		return;
	}
	new_holder(NULL)->matches = matches;
	for (size_t i = 0; (match = nfsc_matches_get(matches, i)); i++) {
		if (match->event == NFSC_ENTRY_ERROR)
			remote_report(new_match(remote, match), "", match->error);
		else if (partials == PARTIALS_SKIP && is_partial_name(match->name) &&
		         strcmp(match->path, remote->path) != 0)
			continue;
		else
			remotes_append(into, new_match(remote, match));
		found++;
	}
	if (found == 0)
		report_errno(remote->text, ENOENT, "nothing matches");
}

void remote_expand(const struct remote *remote, struct remotes *into)
{
	expand(remote, remote->pattern, PARTIALS_SKIP, true, into);
}

void remote_expand_all(struct remotes *remotes)
{
	struct remotes expanded = {0};

	for (size_t i = 0; i < remotes->count; i++)
		remote_expand(remotes->items[i], &expanded);
	free(remotes->items);
	*remotes = expanded;
}

void remote_glob_all(struct remotes *remotes, bool must_match)
{
	struct remotes expanded = {0};

	for (size_t i = 0; i < remotes->count; i++)
		expand(remotes->items[i], pattern_of(remotes->items[i]), PARTIALS_KEEP, must_match,
		       &expanded);
	free(remotes->items);
	*remotes = expanded;
}

bool remote_needs_glob(const struct remote *remote)
{
	const char *pattern = pattern_of(remote);
	nfsc_attrs attrs;

	if (!pattern || !is_absence(-nfsc_stat(remote->client, NULL, remote->path, NFSC_NOFOLLOW,
	                                       &attrs, NULL)))
		return false;
	nfsc_error error;
	nfsc_matches *matches = nfsc_glob(remote->client, NULL, pattern, 0, &error);
	/* If the search failed, something may match. */
	bool needed = matches || !is_absence(error.code);

	nfsc_matches_free(matches);
	return needed;
}

char *remote_url(const struct remote *remote, const char *below)
{
	char *path = path_join(remote->path, below);
	char *url = path ? nfsc_location_url(remote->location, path, NULL) : NULL;

	free(path);
	return url;
}

static bool has_below(void *context, const char *below)
{
	const struct remote *remote = context;
	char *path = must(path_join(remote->path, below));
	nfsc_attrs attrs;
	int result = nfsc_stat(remote->client, NULL, path, NFSC_NOFOLLOW, &attrs, NULL);

	free(path);
	return result == 0;
}

struct rules_top remote_top(const struct remote *remote)
{
	return (struct rules_top){.path = remote->path,
	                          .typed = remote->text,
	                          .has = has_below,
	                          .context = (void *)remote};
}

const char *path_spelling_hint(const char *path)
{
	if (*path && isspace((unsigned char)path[strlen(path) - 1]))
		return "the path ends with white space, which counts as part of the name";
	return NULL;
}

/* Why an operand that looks right may not have been found, or NULL. */
static const char *spelling_hint(const struct remote *remote)
{
	if (remote->match)
		return NULL;
	if (path_spelling_hint(remote->path))
		return path_spelling_hint(remote->path);
	if (flags_glob())
		return NULL;
	if (flags_offer_glob() && pattern_of(remote))
		return "wildcards are expanded here only with --glob";
	if (!nfsc_location_pattern(remote->location) && pattern_of(remote))
		return "HOST:/PATH is literal: wildcards are expanded only in a URL, as in "
		       "'nfs://HOST/a*'";
	if (!remote->pattern && nfsc_location_pattern(remote->location))
		return "wildcards are not expanded here; 'nfsls --url' lists what they match";
	return NULL;
}

void remote_report(const struct remote *remote, const char *below, const nfsc_error *error)
{
	char *url = *below ? remote_url(remote, below) : NULL;
	const char *hint = *below || error->code != ENOENT ? NULL : spelling_hint(remote);
	nfsc_error hinted = *error;

	if (hint && !*hinted.hint)
		failure_hint(&hinted, hint);
	servers_report(remote->client, url ? url : remote->text, &hinted);
	free(url);
}
