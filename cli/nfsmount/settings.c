#include "settings.h"

#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "../common/servers.h"
#include "base/clock.h"
#include "base/number.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const struct option flags[] = {
	{"foreground", no_argument, NULL, 'f'},
	{0},
};

static const struct syntax syntax = {
	.letters = "f",
	.flags = flags,
	.reads_options = true,
	.help = "Usage: nfsmount [FLAG...] LOCATION DIRECTORY\n"
		"Mount a directory of an NFS server through FUSE. It needs no root.\n"
		"To end the mount: fusermount3 -u DIRECTORY\n\n"
		"  -f, --foreground        stay in the foreground, and log to standard error\n"
		"\nKeys for -o that are about the mount:\n"
		"  ro allow_other actimeo=SECONDS nolock noexec sync\n"
		"  default_permissions allow_setid allow_devices\n",
	.examples = "  nfsmount nfs://filer/home/ann ~/filer\n"
		    "  nfsmount -o ro,actimeo=60 filer:/datasets /mnt/datasets\n",
};

/* What fstab holds for mount(8), or what is true anyway. mount.fuse3 adds dev and suid unasked. */
static const char *const ignored[] = {"defaults", "auto",   "noauto",    "user",  "user=*",
                                      "users",    "nouser", "owner",     "group", "_netdev",
                                      "nofail",   "x-*",    "comment=*", "dev",   "suid",
                                      "hard",     "intr",   "*atime",    "tcp",   "proto=tcp"};

static bool take_switch(struct settings *settings, const char *word)
{
	const struct {
		const char *on, *off;
		bool *value;
	} switches[] = {
		{"ro", "rw", &settings->is_read_only},
		{"noexec", "exec", &settings->is_noexec},
		{"sync", "async", &settings->is_sync},
		{"nolock", "lock", &settings->has_local_locks},
		{"allow_other", "", &settings->allows_others},
		{"default_permissions", "", &settings->kernel_checks_modes},
		{"allow_setid", "nosuid", &settings->allows_set_id},
		{"allow_devices", "nodev", &settings->allows_devices},
	};

	for (size_t i = 0; i < COUNT_OF(switches); i++) {
		bool is_on = strcasecmp(word, switches[i].on) == 0;

		if (is_on || strcasecmp(word, switches[i].off) == 0) {
			*switches[i].value = is_on;
			return true;
		}
	}
	return false;
}

static void take_option(struct settings *settings, const char *word)
{
	static const char actimeo[] = "actimeo=";

	for (size_t i = 0; i < COUNT_OF(ignored); i++)
		if (fnmatch(ignored[i], word, FNM_CASEFOLD) == 0)
			return;
	if (take_switch(settings, word))
		return;
	if (strncasecmp(word, actimeo, strlen(actimeo)) != 0)
		servers_parse_options(word);
	else if (!number_parse_duration(word + strlen(actimeo), &settings->cache_time))
		report_usage("bad option %s: it must be a number of seconds", word);
}

static void take_options(struct settings *settings, const char *list)
{
	char *copy = must(strdup(list)), *rest;

	for (char *word = strtok_r(copy, ",", &rest); word; word = strtok_r(NULL, ",", &rest))
		if (*(word += strspn(word, " \t")))
			take_option(settings, word);
	free(copy);
}

/* Each user's calls go under that user's ids, which neither a ticket nor one given id can do. */
static void check_identity(const struct settings *settings)
{
	const char *flavor = servers_option(settings->location, "sec");
	char *url = must(nfsc_location_url(settings->location, "/", NULL));
	const char *authority = url + strlen("nfs://");
	bool names_principal = authority[strcspn(authority, "@/")] == '@';

	free(url);
	if (names_principal || (flavor && strncasecmp(flavor, "krb5", strlen("krb5")) == 0))
		report_usage("allow_other cannot go with Kerberos: it would lend your ticket to "
		             "every user");
	if (servers_option(settings->location, "uid") ||
	    servers_option(settings->location, "gid") ||
	    servers_option(settings->location, "groups"))
		report_usage("allow_other makes each call as the calling user, so it cannot go "
		             "with uid, gid or groups");
}

static bool is_yes(const char *value)
{
	return value && (strcasecmp(value, "yes") == 0 || strcmp(value, "1") == 0);
}

struct settings settings_parse(int argc, char **argv)
{
	struct settings settings = {.cache_time = SECOND};
	nfsc_error error;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 'o')
			take_options(&settings, optarg);
		else
			settings.stays_in_foreground = true;
	}
	if (argc - optind != 2)
		report_usage("give a location, and the directory to mount it on");
	settings.source = argv[optind];
	settings.directory = argv[optind + 1];
	if (!(settings.location = nfsc_location_parse(settings.source, &error)))
		report_fatal(settings.source, &error);
	settings.is_read_only |= is_yes(servers_option(settings.location, "readonly"));
	if (settings.allows_others)
		check_identity(&settings);
	return settings;
}
