#include "exports.h"

#include "../common/failure.h"
#include "../common/json.h"
#include "../common/memory.h"
#include "../common/output.h"
#include "../common/path.h"
#include "printer.h"
#include "settings.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_json(const nfsc_export *export, const char *url)
{
	json_begin();
	json_string("path", export->path);
	json_string("name", path_name(export->path));
	json_string("url", url);
	json_string("type", "directory");
	json_strings("clients", export->clients);
	json_end();
}

static void print_clients(const nfsc_export *export, size_t padding)
{
	printf("%*s", (int)padding + 2, "");
	if (!export->clients[0])
		fputs("(everyone)", stdout);
	for (size_t i = 0; export->clients[i]; i++) {
		if (i > 0)
			putchar(',');
		output_text(export->clients[i]);
	}
}

static void print_export(const struct remote *host, const nfsc_export *export, size_t width)
{
	char *url = must(nfsc_location_url(host->location, export->path, NULL));

	printer_count_line();
	if (settings->format == FORMAT_JSON) {
		print_json(export, url);
	} else {
		output_text(settings->urls ? url : export->path);
		if (settings->format == FORMAT_LONG)
			print_clients(export, width - strlen(export->path));
		putchar(settings->line_end);
	}
	free(url);
}

void exports_print(const struct remote *host)
{
	const nfsc_export *export;
	nfsc_error error;
	size_t count = 0;
	size_t width = 0;
	int result;

	for (; (result = nfsc_get_export(host->client, count, &export, &error)) > 0; count++)
		if (strlen(export->path) > width)
			width = strlen(export->path);
	for (size_t i = 0; i < count && result >= 0 && !printer_is_done(); i++) {
		size_t index = settings->reverse ? count - 1 - i : i;

		if ((result = nfsc_get_export(host->client, index, &export, &error)) > 0)
			print_export(host, export, width);
	}
	if (result == -ENOTSUP && !*error.hint)
		failure_hint(
			&error,
			"name a directory; with a slash after the host, the directory / is listed");
	if (result < 0)
		remote_report(host, "", &error);
}
