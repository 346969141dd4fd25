#include "destination.h"

#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/servers.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

struct destination destination_parse(int argc, char **argv, bool is_name)
{
	if (argc - optind < (flags_files_from() ? 1 : 2))
		report_usage(flags_files_from() ? "a destination is needed"
		                                : "a source and a destination are needed");
	if (is_name && argc - optind > 2)
		report_usage("-T takes one source, not %d", argc - optind - 1);
	return (struct destination){.remote = remote_parse(argv[argc - 1], WILDCARDS_LITERAL)};
}

const struct remote *destination_parse_source(const struct destination *destination,
                                              const char *text)
{
	const struct remote *source = remote_parse(text, WILDCARDS_LITERAL);

	if (source->client != destination->remote->client)
		report_usage("%s: its host or options are not those of %s: write them alike, or "
		             "copy between servers with nfscp",
		             text, destination->remote->text);
	return source;
}

bool destination_examine(struct destination *destination, uint32_t lookup_flags, bool several)
{
	const struct remote *remote = destination->remote;
	nfsc_attrs attrs;
	nfsc_error error;
	int result = nfsc_stat(remote->client, NULL, remote->path, lookup_flags, &attrs, &error);

	destination->is_directory = result == 0 && attrs.type == NFSC_TYPE_DIRECTORY;
	if (destination->is_directory)
		return true;
	if (!several && (result == 0 || result == -ENOENT || result == -ELOOP))
		return true;
	if (result == 0)
		nfsc_error_set(&error, ENOTDIR, "cannot put several names into it");
	remote_report(remote, "", &error);
	return false;
}

const struct remote *destination_for(const struct destination *destination, const char *source)
{
	if (!destination->is_directory)
		return destination->remote;
	char *tidy = must(path_tidy(source));
	char *path = must(path_join(destination->remote->path, path_name(tidy)));
	const struct remote *inside = remote_beside(destination->remote, path);

	free(path);
	free(tidy);
	return inside;
}

void destination_report(const struct remote *remote, const char *path, const nfsc_error *error)
{
	char both[8192];

	snprintf(both, sizeof both, "%s -> %s", remote->text, path);
	servers_report(remote->client, both, error);
}
