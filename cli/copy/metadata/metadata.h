/* The mode, ACL, owner and times that a copy gets. No copy is more open than its original. */
#ifndef CLI_COPY_METADATA_METADATA_H
#define CLI_COPY_METADATA_METADATA_H

#include "../core/task.h"

/* Whether the other functions can be asked about a task without metadata_prepare. */
bool metadata_is_known(const struct task *task);
/* Fetches the ACLs that matter, once the old entry is known. It reports its failures. */
int metadata_prepare(struct task *task);
/* For a source whose mode has changed since. */
int metadata_reread_acl(struct task *task, nfsc_error *error);
/* After the last byte of a source: fetches its ACL, if that was put off. */
int metadata_finish_reading(struct task *task, nfsc_error *error);
/* Fetches the ACL of a file that is about to be replaced. */
int metadata_prepare_replacing(struct task *task, nfsc_error *error);

bool metadata_times_match(const struct task *task);
/* Whether the old entry lacks something that the flags keep, leaving out its time if asked. */
bool metadata_differs(const struct task *task, bool with_time);

/* For a task that stands for a link to its old entry: whether all of that is as a copy would be. */
bool metadata_fit_for_link(struct task *task);

/* The mode to create it with, in which its owner can fill it. */
uint32_t metadata_first_mode(const struct task *task);
/* The bits that an old directory may keep of its mode, while entries arrive in it. */
uint32_t metadata_mode_limit(const struct task *task);
/* Before anything goes in: these fail if it is more open than was asked, and stays so. */
int metadata_guard_directory(const struct task *task, struct place place, const nfsc_attrs *attrs,
                             nfsc_error *error);
int metadata_guard_file(const struct task *task, struct tree_file *file, bool is_new,
                        nfsc_error *error);

/*
 * Give a task's copy its attributes; it is new, or else the old entry. What cannot be kept at no
 * risk is reported here, and is no reason to throw the copy away. The rest is returned.
 */
int metadata_apply(const struct task *task, struct place place, bool is_new, nfsc_error *error);
int metadata_apply_to_file(const struct task *task, struct tree_file *file, bool is_new,
                           nfsc_error *error);

/*
 * decide.c: What to do with an entry that is no directory, as far as attributes tell.
 * Does no I/O.
 */

enum decision {
	DECISION_COPY,
	DECISION_REPLACE, /* copy, and not into the old file even with --inplace */
	DECISION_COMPARE, /* the bytes or the link's target decide */
	DECISION_MEND,    /* only attributes differ */
	DECISION_KEEP,
};

/* Whether -u keeps the old entry, which must be known. */
bool decide_is_newer(const struct task *task);
/* Likewise. */
enum decision decide(const struct task *task);
/* For an old entry that turns out to hold the same. */
enum decision decide_if_equal(const struct task *task);
/* Whether the entry at `path` belongs to this run's --shard. */
bool decide_is_ours(struct copier *copier, const char *path, const nfsc_attrs *attrs);

#endif
