/* Names that some file systems take for one: by letter case, Unicode form, or dots at the end. */
#ifndef CLI_TREE_FOLDING_H
#define CLI_TREE_FOLDING_H

/* The same for all such names, for free(). NULL without memory. */
char *folding_key(const char *name);

#endif
