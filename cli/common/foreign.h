/* The flags and commands of rsync, cp, ls, tail and their like that we lack, and what to write. */
#ifndef CLI_COMMON_FOREIGN_H
#define CLI_COMMON_FOREIGN_H

/* `who` is a tool, or a command of nfstool. Each returns the advice, or NULL. */
const char *foreign_letter(const char *who, int letter);
/* `word` is as typed, such as "--bwlimit=1M". */
const char *foreign_flag(const char *who, const char *word);
const char *foreign_command(const char *name);

#endif
