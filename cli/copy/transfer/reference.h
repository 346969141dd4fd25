/* --link-dest: a file that has not changed becomes a hard link to its like in that directory. */
#ifndef TRANSFER_REFERENCE_H
#define TRANSFER_REFERENCE_H

#include "../core/task.h"

/* Finds a directory's like. Its parent is ready. */
void reference_find(struct directory *dir);
/* In place of a copy. False if the file must be copied after all, which is no failure. */
bool reference_link(const struct task *task);

#endif
