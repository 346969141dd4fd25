/* What the command line asks for. It does not change once the copying has begun. */
#ifndef CLI_NFSCP_SETTINGS_H
#define CLI_NFSCP_SETTINGS_H

#include "../tree/digest.h"

#include <stdbool.h>
#include <stdint.h>

enum sparse { SPARSE_AUTO, SPARSE_ALWAYS, SPARSE_NEVER };

struct settings {
	bool recursive;
	bool follow;
	bool no_target_folder;
	bool no_clobber;
	bool preserve; /* modes, owners and times */
	bool no_acls;
	bool hard_links;
	bool has_mode;
	uint32_t mode;
	enum sparse sparse;

	bool in_place;
	bool resume;
	bool fsync;
	bool verify;
	const char *expected;              /* hex, or NULL */
	const struct algorithm *algorithm; /* NULL unless a digest is needed */

	bool sync;
	bool content;
	bool prune; /* --delete */
	bool allow_empty;
	uint64_t max_delete;
	uint32_t shard;  /* from 0 */
	uint32_t shards; /* 0 without --shard */

	uint32_t jobs;
	uint64_t rate; /* 0: no limit */
	bool dry_run;
	bool quiet;
	bool progress;
	bool json;
};

extern struct settings settings;

/* Reads the flags; the operands are left from argv[optind] on. A bad flag ends the program. */
void settings_read(int argc, char **argv);
/* Whether a run is meant to be repeated, onto what an earlier one made. */
bool settings_mirror(void);

#endif
