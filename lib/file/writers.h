/* Keeps the server's list of files that are open for writing. */
#ifndef FILE_WRITERS_H
#define FILE_WRITERS_H

#include "client/writers.h"

void writers_add(struct writers *files, nfsc_file *file);
void writers_remove(struct writers *files, nfsc_file *file);

#endif
