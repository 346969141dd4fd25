#include "settings.h"

#include "../common/flags.h"
#include "../common/ids.h"
#include "../common/list.h"
#include "../common/memory.h"
#include "../common/mode.h"
#include "../common/path.h"
#include "../common/report.h"
#include "../common/rules.h"
#include "../common/servers.h"
#include "../common/values.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { JOBS_MAX = 1024, SHARDS_MAX = 1000000 };

enum {
	FLAG_SPARSE = FLAG_OWN,
	FLAG_MODE,
	FLAG_INPLACE,
	FLAG_SYNC,
	FLAG_CONTENT,
	FLAG_DELETE,
	FLAG_MAX_DELETE,
	FLAG_ALLOW_EMPTY,
	FLAG_RESUME,
	FLAG_EXPECT,
	FLAG_VERIFY,
	FLAG_SHARD,
	FLAG_LIMIT_RATE,
	FLAG_FSYNC,
	FLAG_NO_FSYNC,
	FLAG_NO_ACLS,
	FLAG_DRY_RUN,
	FLAG_PROGRESS,
	FLAG_JSON,
	FLAG_TARGET_DIRECTORY,
	FLAG_NO_DEREFERENCE,
	FLAG_MKPATH,
	FLAG_CHOWN,
	FLAG_CHMOD,
	FLAG_NO_OWNER,
	FLAG_NO_GROUP,
	FLAG_NO_PERMS,
	FLAG_LINK_DEST,
	FLAG_BACKUP_DIR,
	FLAG_REMOVE_SOURCE_FILES,
	FLAG_DELETE_BEFORE,
};

static const struct option flags[] = {
	{"recursive", no_argument, NULL, 'r'},
	{"preserve", no_argument, NULL, 'p'},
	{"archive", no_argument, NULL, 'a'},
	{"dereference", no_argument, NULL, 'L'},
	{"force", no_argument, NULL, 'f'},
	{"no-clobber", no_argument, NULL, 'n'},
	{"no-target-directory", no_argument, NULL, 'T'},
	{"sparse", required_argument, NULL, FLAG_SPARSE},
	{"mode", required_argument, NULL, FLAG_MODE},
	{"inplace", no_argument, NULL, FLAG_INPLACE},
	{"sync", no_argument, NULL, FLAG_SYNC},
	{"content", no_argument, NULL, FLAG_CONTENT},
	{"delete", no_argument, NULL, FLAG_DELETE},
	{"max-delete", required_argument, NULL, FLAG_MAX_DELETE},
	{"allow-empty", no_argument, NULL, FLAG_ALLOW_EMPTY},
	{"resume", no_argument, NULL, FLAG_RESUME},
	{"expect", required_argument, NULL, FLAG_EXPECT},
	{"verify", no_argument, NULL, FLAG_VERIFY},
	{"shard", required_argument, NULL, FLAG_SHARD},
	{"jobs", required_argument, NULL, 'j'},
	{"limit-rate", required_argument, NULL, FLAG_LIMIT_RATE},
	{"fsync", no_argument, NULL, FLAG_FSYNC},
	{"no-fsync", no_argument, NULL, FLAG_NO_FSYNC},
	{"xattrs", no_argument, NULL, 'X'},
	{"no-acls", no_argument, NULL, FLAG_NO_ACLS},
	{"dry-run", no_argument, NULL, FLAG_DRY_RUN},
	{"quiet", no_argument, NULL, 'q'},
	{"progress", no_argument, NULL, FLAG_PROGRESS},
	{"json", no_argument, NULL, FLAG_JSON},
	{"one-file-system", no_argument, NULL, 'x'},
	{"update", no_argument, NULL, 'u'},
	{"target-directory", required_argument, NULL, FLAG_TARGET_DIRECTORY},
	{"no-dereference", no_argument, NULL, FLAG_NO_DEREFERENCE},
	{"mkpath", no_argument, NULL, FLAG_MKPATH},
	{"chown", required_argument, NULL, FLAG_CHOWN},
	{"chmod", required_argument, NULL, FLAG_CHMOD},
	{"no-owner", no_argument, NULL, FLAG_NO_OWNER},
	{"no-group", no_argument, NULL, FLAG_NO_GROUP},
	{"no-perms", no_argument, NULL, FLAG_NO_PERMS},
	{"link-dest", required_argument, NULL, FLAG_LINK_DEST},
	{"backup-dir", required_argument, NULL, FLAG_BACKUP_DIR},
	{"remove-source-files", no_argument, NULL, FLAG_REMOVE_SOURCE_FILES},
	{"delete-before", no_argument, NULL, FLAG_DELETE_BEFORE},
	{0},
};

static const struct syntax syntax = {
	.letters = "afj:LnpqRrTuxX",
	.flags = flags,
	.help = "Usage: nfscp [FLAG...] SOURCE... DEST\n"
		"Copies from, to and between NFS servers. Each operand is a location, a local\n"
		"path, or - for standard input or output. SOURCE/. means a directory's contents.\n"
		"\nCopying:\n"
		"  -r, -R, --recursive     copy directories, with symlinks and special files\n"
		"  -p, --preserve          keep modes, ACLs, owners and times\n"
		"  -a, --archive           -r, -p, hard links and extended attributes\n"
		"  -X, --xattrs            keep extended attributes, and fail if any is lost\n"
		"  -n, --no-clobber        never replace a file\n"
		"  -u, --update            keep files that are newer in DEST, or the same\n"
		"      --mkpath            make the missing directories of DEST's path\n"
		"      --resume            keep partial files, and go on with them next time\n"
		"      --dry-run           print what would be done, and change nothing\n"
		"\nMirroring:\n"
		"      --sync              copy only files whose size or time differs\n"
		"      --content           with --sync, compare bytes instead of times\n"
		"      --delete            remove from DEST what SOURCE lacks, after copying\n"
		"      --delete-before     the same, but first: for a DEST that is full\n"
		"      --max-delete N      remove nothing if more than N entries are due to go\n"
		"      --allow-empty       let an empty SOURCE empty DEST\n"
		"\nBacking up and moving:\n"
		"      --link-dest DIR     make hard links to the files of DIR that are unchanged\n"
		"      --backup-dir DIR    move there what is replaced or deleted\n"
		"      --remove-source-files\n"
		"                          remove each file whose copy is safe; not directories\n"
		"\nOwners and modes:\n"
		"      --chown USER:GROUP  give the copies this owner, group or both\n"
		"      --chmod MODES       change the modes on the way, such as D755,F644 or go-w\n"
		"      --mode OCTAL        the mode of the files made\n"
		"      --no-owner, --no-group, --no-perms\n"
		"                          with -p or -a, do not keep that\n"
		"      --no-acls           drop ACLs, and narrow modes so that nobody gains\n"
		"\nWhat is read, and how it is written:\n"
		"  -L, --dereference       copy what symlinks lead to\n"
		"      --no-dereference    copy a SOURCE that is a symlink as one, without -r too\n"
		"  -x, --one-file-system   do not enter other file systems\n"
		"  -T, --no-target-directory\n"
		"                          DEST is the copy itself, not a directory to put it in\n"
		"      --target-directory DIR\n"
		"                          copy into DIR; every operand is a SOURCE\n"
		"  -f, --force             changes nothing: read-only files are replaced anyway\n"
		"      --inplace           overwrite each file itself, not by a rename\n"
		"      --sparse auto|always|never\n"
		"                          when to make holes; auto: if the source has some\n"
		"\nChecking:\n"
		"      --expect ALGO:HEX   the one file must have this digest\n"
		"      --verify            read the copy and the source again, and compare\n"
		"      --fsync             flush local files before naming them (the default)\n"
		"      --no-fsync          do not: for scratch space\n"
		"\nRunning:\n"
		"  -j, --jobs N            files at once (64; more on a long link)\n"
		"      --limit-rate SIZE   bytes a second, such as 20M\n"
		"      --shard K/N         copy only share K of N\n"
		"  -q, --quiet             no progress bar or summary, even on a terminal\n"
		"      --progress          show progress, even in a pipe\n"
		"      --json              print one JSON object for each entry acted on\n",
	.examples = "  nfscp nfs://filer/builds/app.tar .\n"
		    "  nfscp -a --sync --delete projects/. nfs://filer/backup/projects\n"
		    "  nfscp -a nfs://old/home/. nfs://new/home\n"
		    "  tar c logs | nfscp --mode 600 - nfs://filer/dumps/logs.tar\n",
	.walks = true,
	.lists = true,
};

struct copy_settings settings = {
	.max_delete = UINT64_MAX, .fsync = true, .init_choice = choice_init};
struct display display;
char *target_directory;
static struct list paths;
static const char *link_dest, *backup_dir;
static char *chmod_list;

static void read_mode(const char *text)
{
	size_t digits = strspn(text, "01234567");
	unsigned long mode = strtoul(text, NULL, 8);

	if (digits == 0 || text[digits] || mode > 07777)
		report_usage("--mode: '%s' is no octal mode, such as 644", text);
	settings.has_mode = true;
	settings.mode = (uint32_t)mode;
}

static void read_expected(const char *text)
{
	const char *colon = strchr(text, ':');
	char name[64] = "";

	if (!colon)
		report_usage("--expect: '%s' lacks its algorithm, as in sha256:HEX", text);
	if ((size_t)(colon - text) < sizeof name)
		memcpy(name, text, (size_t)(colon - text));
	settings.algorithm = algorithm_find(name);
	settings.expected = colon + 1;
	if (!settings.algorithm)
		report_usage("--expect: OpenSSL has no digest '%s'; try sha256, sha512 or md5",
		             name);
	if (!algorithm_accepts(settings.algorithm, settings.expected))
		report_usage("--expect: '%s' is not the hex digits of a whole %s digest",
		             settings.expected, name);
}

static void read_shard(char *text)
{
	char *slash = strchr(text, '/');

	if (!slash)
		report_usage("--shard: '%s' is not K/N, such as 1/8", text);
	*slash = '\0';
	settings.shards = (uint32_t)parse_count("--shard's N", slash + 1, 1, SHARDS_MAX);
	settings.shard = (uint32_t)parse_count("--shard's K", text, 1, settings.shards) - 1;
	*slash = '/';
}

/* As in rsync, each --chmod adds to those before it. */
static void read_chmod(const char *text)
{
	size_t length = chmod_list ? strlen(chmod_list) : 0;

	chmod_list = must(realloc(chmod_list, length + strlen(mode_list_check(text)) + 2));
	stpcpy(stpcpy(chmod_list + length, length ? "," : ""), text);
	settings.chmod = chmod_list;
}

static char *read_directory(const char *flag, const char *earlier)
{
	if (earlier)
		report_usage("%s can be given only once", flag);
	if (!*optarg || strcmp(optarg, "-") == 0)
		report_usage("%s needs a directory", flag);
	return optarg;
}

static void read_value(int flag)
{
	static const char *const sparse[] = {"auto", "always", "never", NULL};

	if (flag == FLAG_SPARSE)
		settings.sparse = (enum sparse)parse_choice("--sparse", optarg, sparse);
	else if (flag == FLAG_MODE)
		read_mode(optarg);
	else if (flag == FLAG_MAX_DELETE)
		settings.max_delete = parse_count("--max-delete", optarg, 0, UINT64_MAX - 1);
	else if (flag == FLAG_EXPECT)
		read_expected(optarg);
	else if (flag == FLAG_SHARD)
		read_shard(optarg);
	else if (flag == 'j')
		settings.jobs = (uint32_t)parse_count("-j", optarg, 1, JOBS_MAX);
	else if (flag == FLAG_LIMIT_RATE)
		settings.rate = parse_size("--limit-rate", optarg);
	else if (flag == FLAG_CHOWN)
		settings.owner = ids_parse_owner(optarg);
	else if (flag == FLAG_CHMOD)
		read_chmod(optarg);
	else if (flag == FLAG_TARGET_DIRECTORY)
		target_directory = read_directory("--target-directory", target_directory);
	else if (flag == FLAG_LINK_DEST)
		link_dest = read_directory("--link-dest", link_dest);
	else if (flag == FLAG_BACKUP_DIR)
		backup_dir = read_directory("--backup-dir", backup_dir);
}

static void read_switch(int flag)
{
	settings.recursive |= flag == 'r' || flag == 'R' || flag == 'a';
	settings.preserve |= flag == 'p' || flag == 'a';
	settings.hard_links |= flag == 'a';
	if (flag == 'X' || (flag == 'a' && settings.xattrs == XATTRS_IGNORED))
		settings.xattrs = flag == 'X' ? XATTRS_REQUIRED : XATTRS_KEPT;
	settings.follow = flag == 'L' || (settings.follow && flag != FLAG_NO_DEREFERENCE);
	settings.no_follow = flag == FLAG_NO_DEREFERENCE || (settings.no_follow && flag != 'L');
	settings.one_file_system |= flag == 'x';
	settings.update |= flag == 'u';
	settings.into_directory |= flag == FLAG_TARGET_DIRECTORY;
	settings.make_path |= flag == FLAG_MKPATH;
	settings.no_owner |= flag == FLAG_NO_OWNER;
	settings.no_group |= flag == FLAG_NO_GROUP;
	settings.no_perms |= flag == FLAG_NO_PERMS;
	settings.removes_sources |= flag == FLAG_REMOVE_SOURCE_FILES;
	settings.prunes_first |= flag == FLAG_DELETE_BEFORE;
	settings.no_clobber |= flag == 'n';
	settings.no_target_directory |= flag == 'T';
	display.quiet |= flag == 'q';
	settings.in_place |= flag == FLAG_INPLACE;
	settings.sync |= flag == FLAG_SYNC;
	settings.content |= flag == FLAG_CONTENT;
	settings.prune |= flag == FLAG_DELETE || flag == FLAG_DELETE_BEFORE;
	settings.allow_empty |= flag == FLAG_ALLOW_EMPTY;
	settings.resume |= flag == FLAG_RESUME;
	settings.verify |= flag == FLAG_VERIFY;
	settings.fsync = flag == FLAG_FSYNC || (settings.fsync && flag != FLAG_NO_FSYNC);
	settings.no_acls |= flag == FLAG_NO_ACLS;
	settings.dry_run |= flag == FLAG_DRY_RUN;
	display.progress |= flag == FLAG_PROGRESS;
	display.json |= flag == FLAG_JSON;
}

/* The flag, if any, with which a run sees too little of SOURCE to say what it lacks. */
static const char *narrowing_flag(void)
{
	return flags_files_from() ? "--files-from"
	       : settings.shards  ? "--shard"
	                          : rules_narrowing_flag();
}

static void check_combination(void)
{
	if (settings.no_clobber && (settings.sync || settings.prune))
		report_usage(
			"-n means never replace a file, which %s contradicts; for a trial run, "
			"use --dry-run",
			settings.sync ? "--sync" : "--delete");
	if (settings.prune && narrowing_flag())
		report_usage("--delete cannot go with %s, which hides part of SOURCE",
		             narrowing_flag());
	if (!settings.prune && (settings.allow_empty || settings.max_delete != UINT64_MAX))
		report_usage("%s needs --delete",
		             settings.allow_empty ? "--allow-empty" : "--max-delete");
	if (settings.content && !settings.sync)
		report_usage("--content needs --sync");
	if (settings.resume && settings.in_place)
		report_usage(
			"--resume keeps a partial file beside the old one, so it cannot go with "
			"--inplace");
	if (flags_nul() && !flags_files_from())
		report_usage("-0 needs --files-from");
}

static void refuse_if(bool is_given, const char *flags_given, const char *why)
{
	if (is_given)
		report_usage("%s cannot go together: %s", flags_given, why);
}

static void check_conflicts(void)
{
	bool moves = settings.removes_sources;

	refuse_if(target_directory && settings.no_target_directory, "--target-directory and -T",
	          "one copies into DEST, and the other onto it");
	refuse_if(settings.chmod && settings.has_mode, "--chmod and --mode",
	          "for the files alone, write --chmod F644 or its like");
	refuse_if(link_dest && settings.in_place, "--link-dest and --inplace",
	          "overwriting a linked file would change the earlier copy");
	refuse_if(link_dest && settings.expected, "--link-dest and --expect",
	          "a file that is linked is not read");
	refuse_if(backup_dir && settings.in_place, "--backup-dir and --inplace",
	          "the old file itself becomes the backup");
	refuse_if(moves && settings.prune, "--remove-source-files and --delete",
	          "the next run would delete the only copy of what this one moved");
	refuse_if(moves && settings.follow, "--remove-source-files and -L",
	          "it would remove files outside SOURCE");
	refuse_if(moves && !settings.fsync, "--remove-source-files and --no-fsync",
	          "a power cut could lose the only copy");
	if (link_dest && (!settings.preserve || settings.no_perms))
		report_usage("--link-dest needs -a or -p, without --no-perms: a link shares the "
		             "earlier file's mode and times");
}

void settings_read(int argc, char **argv)
{
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		read_switch(flag);
		read_value(flag);
	}
	check_combination();
	check_conflicts();
	/* As with mv, it is the symlink that moves. */
	settings.no_follow |= settings.removes_sources;
	if (settings.verify && !settings.algorithm)
		settings.algorithm = must((void *)algorithm_find("sha256"));
}

/* Drops "." and extra slashes, as find and tar leave them. The item can only get shorter. */
static void tidy(char *item)
{
	if (strstr(item, "://") && nfsc_is_location(item))
		report_usage("%s: '%s' is a location, but items are paths below SOURCE",
		             flags_files_from(), item);

	char *absolute = must(path_tidy(item));
	bool climbs = strstr(absolute, "/../") || strcmp(path_name(absolute), "..") == 0;

	stpcpy(item, absolute + 1);
	free(absolute);
	if (climbs)
		report_usage("%s: an item holds '..', but all must lie below SOURCE",
		             flags_files_from());
}

static int by_path(const void *a, const void *b)
{
	return path_compare(*(char *const *)a, *(char *const *)b);
}

static const char *option(const struct operand *dest, const char *key)
{
	return dest->remote ? servers_option(dest->remote->location, key) : NULL;
}

static const struct operand *beside(const struct operand *dest, const char *flag, const char *text,
                                    struct operand *operand)
{
	if (!text)
		return NULL;
	*operand = operand_parse(text, WILDCARDS_LITERAL);
	if (operand->place.tree != dest->place.tree)
		report_usage("%s: '%s' must be %s, as DEST is", flag, text,
		             dest->remote ? "a whole location, with the same server and options"
		                          : "a local path");
	return operand;
}

void settings_complete(const struct operand *dest)
{
	static struct operand reference, backup;
	const char *uid = option(dest, "uid"), *gid = option(dest, "gid");

	settings.link_dest = beside(dest, "--link-dest", link_dest, &reference);
	settings.backup_dir = beside(dest, "--backup-dir", backup_dir, &backup);

	settings.uid = uid ? (uint32_t)strtoul(uid, NULL, 10) : geteuid();
	settings.gid = gid ? (uint32_t)strtoul(gid, NULL, 10) : getegid();
	settings.groups = option(dest, "groups");
	if (!flags_files_from())
		return;
	paths = list_read(flags_files_from(), flags_nul());
	for (size_t i = 0; i < paths.count; i++)
		tidy(paths.items[i]);
	if (paths.count > 1)
		qsort(paths.items, paths.count, sizeof *paths.items, by_path);
	settings.has_paths = true;
	settings.paths = paths.items;
	settings.path_count = paths.count;
}

void settings_free(void)
{
	list_free(&paths);
	free(chmod_list);
}
