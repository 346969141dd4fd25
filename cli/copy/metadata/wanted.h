/* What the flags ask of a copy's attributes, for metadata.c and apply.c. Does no I/O. */
#ifndef CLI_COPY_METADATA_WANTED_H
#define CLI_COPY_METADATA_WANTED_H

#include "../core/task.h"

/* Whether the source's mode and ACL are kept. */
bool wanted_preserves(const struct task *task);
/* Which of NFSC_SET_UID and NFSC_SET_GID the flags ask for. */
uint32_t wanted_ids(const struct task *task);
/* Gives `has` with the owner and the group that the copy should have. */
nfsc_attrs wanted_owner(const struct task *task, const nfsc_attrs *has, bool is_new);
/* What --chmod makes of a mode. */
uint32_t wanted_chmod(const struct task *task, uint32_t mode);
/* Whether a new entry lets in only its owner until it is whole. */
bool wanted_starts_private(const struct task *task);
bool wanted_keeps_times(const struct task *task);
bool wanted_has_mode(const struct task *task);
/* Whether the source's ACL is read after its bytes, so that one call also shows them unchanged. */
bool wanted_reads_acl_last(const struct task *task);
/* Whether a new file takes its access from the file that it replaces. */
bool wanted_takes_over(const struct task *task, bool is_new);
/* The mode of a new entry for which nothing else is asked, as cp gives it. */
uint32_t wanted_default_mode(const struct task *task);
/* What its owner needs to fill it. */
uint32_t wanted_owner_bits(const struct task *task);

/* For a copy that now `has` these attributes, and whose owner is settled. free() its ACL. */
int wanted_access(const struct task *task, const nfsc_attrs *has, bool is_new,
                  struct access *access, nfsc_error *error);

#endif
