/* Options are kept as text, checked when they are set, and read when a client is made. */
#include "config/option_table.h"

#include "base/clock.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VALUE_MAX = 4096, ENTRIES_MAX = 1 << 22 };
#define TIMEOUT (60 * SECOND)

struct nfsc_options {
	char *values[OPTION_COUNT];
	struct log log;
};

nfsc_options *nfsc_options_new(nfsc_error *error)
{
	nfsc_options *options = calloc(1, sizeof *options);

	return options ? options : NULL_AFTER(fail_memory(error));
}

void nfsc_options_free(nfsc_options *options)
{
	for (size_t i = 0; options && i < OPTION_COUNT; i++)
		free(options->values[i]);
	free(options);
}

static int store(nfsc_options *options, const struct option_spec *spec, const char *value,
                 nfsc_error *error)
{
	char *copy = strdup(value);

	if (!copy)
		return fail_memory(error);
	free(options->values[spec - option_table]);
	options->values[spec - option_table] = copy;
	return 0;
}

int nfsc_options_set(nfsc_options *options, const char *key, const char *value, nfsc_error *error)
{
	const struct option_spec *spec = key ? option_find(key) : NULL;
	struct settings scratch = {0};

	if (!options || !key)
		return FAIL_MISUSE(error);
	if (!spec) {
		error_format(error, EINVAL, "unknown option '%.100s'", key);
		error_hint(error, "%s", option_advice(key));
		return error_with_kind(error, -EINVAL, NFSC_KIND_USAGE);
	}
	if (!value && !option_takes_bare_key(spec))
		return FAIL_USAGE(error, "the option %s needs a value: %s", key, spec->expected);
	if (!value)
		value = "yes";
	if (strlen(value) > VALUE_MAX || !option_apply(spec, value, &scratch))
		return FAIL_USAGE(error, "bad option %s=%.100s: it must be %s", key, value,
		                  spec->expected);
	return store(options, spec, value, error);
}

static char *trim(char *text)
{
	static const char blanks[] = " \t\r\n";
	size_t length;

	text += strspn(text, blanks);
	for (length = strlen(text); length > 0 && strchr(blanks, text[length - 1]); length--)
		text[length - 1] = '\0';
	return text;
}

int options_set_item(nfsc_options *options, char *item, nfsc_error *error)
{
	char *value = strchr(item, '=');

	if (value)
		*value++ = '\0';
	item = trim(item);
	return *item || value ? nfsc_options_set(options, item, value ? trim(value) : NULL, error)
	                      : 0;
}

int nfsc_options_parse(nfsc_options *options, const char *list, nfsc_error *error)
{
	char *copy, *rest;
	int result = 0;

	if (!options || !list)
		return FAIL_MISUSE(error);
	if (!(copy = strdup(list)))
		return fail_memory(error);
	for (char *item = strtok_r(copy, ",", &rest); item && result == 0;
	     item = strtok_r(NULL, ",", &rest))
		result = options_set_item(options, item, error);
	free(copy);
	return result;
}

int nfsc_options_merge(nfsc_options *options, const nfsc_options *overrides, nfsc_error *error)
{
	int result = 0;

	if (!options || !overrides)
		return FAIL_MISUSE(error);
	for (size_t i = 0; i < OPTION_COUNT && result == 0; i++)
		if (overrides->values[i])
			result = store(options, &option_table[i], overrides->values[i], error);
	if (overrides->log.write)
		options->log = overrides->log;
	return result;
}

const char *nfsc_options_get(const nfsc_options *options, const char *key)
{
	const struct option_spec *spec = options && key ? option_find(key) : NULL;

	return spec ? options->values[spec - option_table] : NULL;
}

int nfsc_options_set_log(nfsc_options *options, int level, nfsc_log_fn *log, void *context,
                         nfsc_error *error)
{
	if (!options || level < 0 || level > NFSC_LOG_TRACE)
		return FAIL_MISUSE(error);
	options->log = (struct log){.level = level, .write = log, .context = context};
	return 0;
}

static int read_own_identity(struct auth_identity *identity, nfsc_error *error)
{
	int count = getgroups(0, NULL);
	gid_t *groups = count > 0 ? calloc((size_t)count, sizeof *groups) : NULL;

	*identity = (struct auth_identity){.uid = geteuid(), .gid = getegid()};
	if (count <= 0)
		return 0;
	if (!groups)
		return fail_memory(error);
	count = getgroups(count, groups);
	for (int i = 0; i < LESSER(count, AUTH_GROUPS_MAX); i++)
		identity->groups[identity->group_count++] = groups[i];
	identity->groups_left_out = (uint32_t)GREATER(count - AUTH_GROUPS_MAX, 0);
	free(groups);
	return 0;
}

static void apply_all(const nfsc_options *options, struct settings *settings)
{
	for (size_t i = 0; i < OPTION_COUNT; i++)
		if (options->values[i])
			option_apply(&option_table[i], options->values[i], settings);
	settings->view.has_given_uid |= nfsc_options_get(options, "uid") != NULL;
}

int options_read(const nfsc_options *options, struct settings *settings, nfsc_error *error)
{
	int result;

	*settings = (struct settings){.rpc = {.rpcbind_port = RPCBIND_PORT,
	                                      .resvport = RESVPORT_AUTO,
	                                      .log = options->log},
	                              .view = {.flavor = FLAVOR_ANY, .timeout = TIMEOUT},
	                              .entries_max = ENTRIES_MAX};
	result = read_own_identity(&settings->view.identity, error);
	apply_all(options, settings);
	return result;
}

int options_read_view(const nfsc_options *options, struct view_settings *view, nfsc_error *error)
{
	struct settings settings = {.view = *view};

	for (size_t i = 0; i < OPTION_COUNT; i++)
		if (options->values[i] && !option_is_for_views(&option_table[i]))
			return FAIL_USAGE(error, "a view cannot change the option %s",
			                  option_table[i].key);
	/* Another user must get neither our groups nor, unasked, our Kerberos ticket. */
	if (nfsc_options_get(options, "uid")) {
		settings.view.identity.group_count = settings.view.identity.groups_left_out = 0;
		if (view->flavor == FLAVOR_ANY)
			settings.view.flavor = FLAVOR_SYS;
	}
	apply_all(options, &settings);
	settings.view.readonly |= view->readonly;
	*view = settings.view;
	return 0;
}
