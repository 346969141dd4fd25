#include "action.h"

#include "../common/flags.h"
#include "../common/json.h"
#include "../common/memory.h"
#include "../common/output.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/terminal.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS_SIZE = 64 };

static void print_json(const struct action *action, const char *path)
{
	const nfsc_change *change = &action->change;
	char *url = must(remote_url(action->remote, action->below ? action->below : ""));
	char mode[WORDS_SIZE];

	snprintf(mode, sizeof mode, "%04" PRIo32, change->mode);
	json_begin();
	json_string("action", action->verb);
	json_string("path", path);
	json_string("url", url);
	if (action->to)
		json_string("to", action->to);
	if (change->set & NFSC_SET_MODE)
		json_string("mode", mode);
	if (change->set & NFSC_SET_UID)
		json_number("uid", change->uid);
	if (change->set & NFSC_SET_GID)
		json_number("gid", change->gid);
	json_end();
	free(url);
}

/* Such as "chmod 0644" or "chown :100". */
static void describe(char words[WORDS_SIZE], const struct action *action)
{
	const nfsc_change *change = &action->change;
	size_t length =
		(size_t)snprintf(words, WORDS_SIZE, "%s%s", action->verb, change->set ? " " : "");

	if (change->set & NFSC_SET_MODE)
		length += (size_t)snprintf(words + length, WORDS_SIZE - length, "%04" PRIo32,
		                           change->mode);
	if (change->set & NFSC_SET_UID)
		length += (size_t)snprintf(words + length, WORDS_SIZE - length, "%" PRIu32,
		                           change->uid);
	if (change->set & NFSC_SET_GID)
		snprintf(words + length, WORDS_SIZE - length, ":%" PRIu32, change->gid);
}

static void print_words(const struct action *action, const char *path)
{
	const char *to = action->to ? action->to : "";
	char *names = must(malloc(strlen(path) + sizeof " -> " + strlen(to)));
	char words[WORDS_SIZE];

	describe(words, action);
	stpcpy(stpcpy(stpcpy(names, path), *to ? " -> " : ""), to);
	if (flags_dry_run()) {
		/* Also in a pipe, so that one line is one entry. */
		char *safe = terminal_escape(names);

		output_lock();
		printf("%s %s\n", words, safe);
		output_unlock();
		free(safe);
	} else {
		report_action(words, names);
	}
	free(names);
}

void action_tell(const struct action *action)
{
	if (!flags_json() && !flags_dry_run() && !report_is_verbose())
		return;
	char *path = must(path_join(action->remote->tidy, action->below ? action->below : ""));

	if (flags_json())
		print_json(action, path);
	if (!flags_json() || !flags_dry_run())
		print_words(action, path);
	free(path);
}
