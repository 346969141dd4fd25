/* What a copy is asked to do. It does not change once the copying has begun. */
#ifndef CLI_COPY_CORE_SETTINGS_H
#define CLI_COPY_CORE_SETTINGS_H

#include "../../tree/choice.h"
#include "../../tree/digest.h"

enum sparse { SPARSE_AUTO, SPARSE_ALWAYS, SPARSE_NEVER };

struct copy_settings {
	bool recursive;
	bool follow;
	bool no_follow; /* not even a SOURCE that is a symlink, without -r */
	bool one_file_system;
	bool into_directory; /* DEST must be one */
	bool make_path;
	bool update;
	bool no_target_directory;
	bool no_clobber;
	bool preserve; /* modes, owners and times */
	bool no_owner, no_group, no_perms, no_acls;
	nfsc_change owner; /* --chown */
	const char *chmod; /* for mode_list_apply, or NULL */
	bool hard_links;
	enum { XATTRS_IGNORED, XATTRS_KEPT, XATTRS_REQUIRED } xattrs;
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
	bool prune;        /* --delete */
	bool prunes_first; /* --delete-before */
	bool allow_empty;
	uint64_t max_delete;
	uint32_t shard;  /* from 0 */
	uint32_t shards; /* 0 without --shard */

	/* These two are in the tree of DEST, or NULL. */
	const struct operand *link_dest, *backup_dir;
	bool removes_sources;

	uint32_t jobs; /* 0: as many as suit the link */
	uint64_t rate; /* 0: no limit */
	bool dry_run;

	/* --files-from: relative and tidy, in the order of path_compare. "" is SOURCE itself. */
	bool has_paths;
	char *const *paths;
	size_t path_count;
	/* Sets up the choice of entries below a source, as choice_init does. */
	void (*init_choice)(struct choice *choice, enum partials partials,
	                    const struct operand *operands, const struct tree_item *tops,
	                    size_t count);

	/* As whom the copier acts in DEST. `groups` has commas; NULL stands for the process's. */
	uint32_t uid, gid;
	const char *groups;
};

/* Whether a run is meant to be repeated, onto what an earlier one made. */
static inline bool settings_mirror(const struct copy_settings *settings)
{
	return settings->sync || settings->prune || settings->shards;
}

/* Whether times decide what is copied, so that their precision matters. */
static inline bool settings_compare_times(const struct copy_settings *settings)
{
	return settings->sync || settings->update || settings->link_dest;
}

#endif
