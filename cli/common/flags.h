/* The command line: the flags that tools share are dealt with here, and a tool sees its own. */
#ifndef CLI_COMMON_FLAGS_H
#define CLI_COMMON_FLAGS_H

#include <getopt.h>
#include <stdbool.h>

/* Number a tool's flags that have no letter from here. */
enum { FLAG_OWN = 512 };

struct syntax {
	const char *command;        /* of nfstool; else NULL */
	const char *letters;        /* as for getopt, without "o:", "v" and "0" */
	const struct option *flags; /* ends with a zeroed one; may be NULL */
	const char *help;     /* usage, summary and own flags, whose texts start in column 27 */
	const char *examples; /* indented by two spaces */
	bool walks;           /* takes --include and its like: see rules.h */
	bool shows_times;     /* so that --time has a use without --newer and --older */
	bool lists;           /* takes --files-from and -0 */
	bool dry_runs;        /* takes --dry-run and --json: see nfstool/action.h */
	bool globs;           /* takes --glob: see remote_glob_all */
	bool reads_options;   /* gets -o itself, and gives servers.h the connection options in it */
	bool stops_at_first_operand; /* which is a command, with flags of its own */
};

/*
 * Returns the next of the tool's own flags, with its value in optarg, or -1 when only the operands
 * from argv[optind] on are left. A bad flag, --help and --version end the program.
 */
int flags_next(int argc, char **argv, const struct syntax *syntax) __attribute__((nonnull));

/* The value of --files-from, or NULL; and whether -0 was given. */
const char *flags_files_from(void);
bool flags_nul(void);
/* Whether --glob was given, and whether the command takes it. */
bool flags_glob(void);
bool flags_offer_glob(void);

/* For a syntax with `dry_runs`. */
bool flags_dry_run(void);
bool flags_json(void);

#endif
