#include "foreign.h"

#include "base/macros.h"

#include <stdbool.h>
#include <string.h>

/* In place of a tool: the names are commands that people give to nfstool. */
#define COMMANDS "commands"

static const struct habit {
	const char *who; /* NULL: every tool and command */
	const char *letters;
	const char *names; /* with spaces between them */
	const char *advice;
} habits[] = {
	{.who = "nfscp",
         .names = "bwlimit",
         .advice = "write --limit-rate, in bytes a second, such as --limit-rate 20M"},
	{.who = "nfscp",
         .letters = "c",
         .names = "checksum",
         .advice = "write --sync --content to compare bytes, or --verify to check the copy"},
	{.who = "nfscp",
         .names = "partial partial-dir append append-verify",
         .advice = "write --resume"},
	{.who = "nfscp",
         .letters = "P",
         .advice = "for rsync's -P write --resume --progress; for cp's, --no-dereference"},
	{.who = "nfscp",
         .letters = "t",
         .advice = "for rsync's -t write -p; for cp's, --target-directory"},
	{.who = "nfscp", .names = "ignore-existing", .advice = "write --no-clobber"},
	{.who = "nfscp",
         .letters = "H",
         .names = "hard-links",
         .advice = "-a keeps hard links; for cp's -H, nothing is needed without -r"},
	{.who = "nfscp",
         .letters = "z",
         .names = "compress compress-level",
         .advice = "leave it out: NFS has no compression"},
	{.who = "nfscp",
         .letters = "AEg",
         .names = "acls executability owner perms times",
         .advice = "-p and -a keep modes, ACLs, owners and times"},
	{.who = "nfscp",
         .letters = "D",
         .names = "devices links specials",
         .advice = "-r and -a copy symlinks and special files as they are"},
	{.who = "nfscp",
         .letters = "l",
         .names = "link",
         .advice =
                 "-r and -a keep symlinks; for hard links, write --link-dest or use 'nfstool ln'"},
	{.who = "nfscp", .letters = "d", .advice = "write -a, or --no-dereference"},
	{.who = "nfscp", .letters = "s", .names = "symbolic-link", .advice = "use 'nfstool ln -s'"},
	{.who = "nfscp", .names = "copy-links", .advice = "write -L"},
	{.who = "nfscp",
         .letters = "b",
         .names = "backup suffix",
         .advice = "write --backup-dir DIR"},
	{.who = "nfscp",
         .letters = "S",
         .advice = "for rsync's -S write --sparse always; for cp's, --backup-dir DIR"},
	{.who = "nfscp",
         .letters = "i",
         .names = "interactive itemize-changes",
         .advice = "-v or --json names what is done, --dry-run only shows it, and -n never "
                   "replaces a file"},
	{.who = "nfscp", .names = "info", .advice = "write --progress or -v"},
	{.who = "nfscp",
         .names = "del delete-after delete-delay delete-during",
         .advice = "write --delete, which removes after copying, or --delete-before"},
	{.who = "nfscp",
         .names = "delete-excluded",
         .advice = "--delete spares what is excluded; remove that with 'nfstool rm -r --include "
                   "GLOB'"},
	{.who = "nfscp",
         .letters = "I",
         .names = "ignore-times",
         .advice = "leave out --sync, and every file is copied"},
	{.who = "nfscp",
         .names = "size-only modify-window",
         .advice = "--sync allows for the destination's precision of times; --content compares "
                   "bytes"},
	{.who = "nfscp",
         .letters = "W",
         .names = "whole-file numeric-ids remove-destination",
         .advice = "leave it out: nfscp always does that"},
	{.who = "nfscp",
         .letters = "h",
         .names = "human-readable",
         .advice = "leave it out: sizes are shown with units; for help, write --help"},
	{.who = "nfscp",
         .letters = "e",
         .names = "rsh",
         .advice = "leave it out: nfscp speaks NFS itself; for encryption, write -o xprtsec=tls"},
	{.who = "nfscp",
         .letters = "F",
         .names = "filter",
         .advice = "write --include, --exclude or --exclude-from"},
	{.who = "nfscp", .names = "from0", .advice = "write -0"},
	{.who = "nfscp",
         .names = "parents relative",
         .advice = "--files-from keeps the paths that it lists, and --mkpath makes DEST"},
	{.who = "nfscp",
         .names = "no-preserve",
         .advice = "write --no-owner, --no-group, --no-perms or --no-acls"},
	{.who = "nfscp", .names = "list-only", .advice = "use nfsls"},
	{.who = "nfscat",
         .letters = "n",
         .names = "number",
         .advice = "for tail's -n write --lines N; to number lines, pipe into cat -n"},
	{.who = "nfscat",
         .letters = "F",
         .names = "retry",
         .advice = "write -f, which follows the name when the file is replaced"},
	{.who = "nfscat",
         .letters = "c",
         .names = "bytes",
         .advice = "write --offset -SIZE for the last bytes, or --length SIZE for the first"},
	{.who = "nfsls", .letters = "c", .advice = "write --time ctime"},
	{.who = "nfsls", .letters = "u", .advice = "write --time atime"},
	{.who = "nfsls", .letters = "p", .advice = "write -F"},
	{.who = "nfsls",
         .letters = "s",
         .names = "size",
         .advice = "write -l, or use 'nfstool du -a' for the space on disk"},
	{.who = "nfsls", .letters = "f", .advice = "write -aU"},
	{.who = "nfsls", .letters = "I", .names = "ignore hide", .advice = "write --exclude GLOB"},
	{.who = "nfsls", .names = "time-style", .advice = "write --full-time, or --json"},
	{.who = "nfsls", .names = "zero", .advice = "write -0"},
	{.who = "rm",
         .letters = "iI",
         .names = "interactive",
         .advice = "nothing is asked: write --dry-run to see first what would go"},
	{.who = "mv",
         .letters = "i",
         .names = "interactive",
         .advice =
                 "nothing is asked: -n never replaces, and --dry-run shows first what would move"},
	{.who = "mv",
         .letters = "t",
         .names = "target-directory",
         .advice = "name the directory last; --files-from takes the sources from a list"},
	{.who = "touch", .names = "time", .advice = "write -a or -m"},
	{.names = "time",
         .advice = "it goes with --newer and --older, in the commands that walk; for a time limit, "
                   "write --timeout"},
	{.who = COMMANDS, .names = "ls dir list tree", .advice = "use nfsls"},
	{.who = COMMANDS,
         .names = "find",
         .advice = "use nfsls -R, with --include, --type, --newer and their like"},
	{.who = COMMANDS, .names = "cat head tail", .advice = "use nfscat"},
	{.who = COMMANDS, .names = "cp copy get put rsync sync", .advice = "use nfscp"},
	{.who = COMMANDS, .names = "chgrp", .advice = "write 'nfstool chown :GROUP'"},
	{.who = COMMANDS, .names = "md5sum sha1sum sha256sum", .advice = "write 'nfstool sum'"},
	{.who = COMMANDS, .names = "cmp", .advice = "write 'nfstool diff'"},
	{.who = COMMANDS, .names = "readlink", .advice = "write 'nfstool stat'"},
	{.who = COMMANDS, .names = "rename move", .advice = "write 'nfstool mv'"},
	{.who = COMMANDS, .names = "unlink delete", .advice = "write 'nfstool rm'"},
	{.who = COMMANDS,
         .names = "showmount exports",
         .advice = "use nfsls, as in 'nfsls nfs://HOST'"},
	{.who = COMMANDS,
         .names = "mount umount",
         .advice = "no mount is needed: every tool takes nfs://HOST/PATH"},
};

static bool has_name(const char *names, const char *name, size_t length)
{
	while (names && *names) {
		size_t own_length = strcspn(names, " ");

		if (own_length == length && strncmp(names, name, length) == 0)
			return true;
		names += own_length + (names[own_length] == ' ');
	}
	return false;
}

static const char *find(const char *who, int letter, const char *name, size_t length)
{
	for (const struct habit *habit = habits; habit < habits + COUNT_OF(habits); habit++) {
		if (habit->who ? strcmp(habit->who, who) != 0 : strcmp(who, COMMANDS) == 0)
			continue;
		if (letter ? habit->letters && strchr(habit->letters, letter)
		           : has_name(habit->names, name, length))
			return habit->advice;
	}
	return NULL;
}

const char *foreign_letter(const char *who, int letter)
{
	return find(who, letter, "", 0);
}

const char *foreign_flag(const char *who, const char *word)
{
	return find(who, 0, word + 2, strcspn(word + 2, "="));
}

const char *foreign_command(const char *name)
{
	return find(COMMANDS, 0, name, strlen(name));
}
