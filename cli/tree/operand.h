/* An operand that is a location or a local path. Parse them all before acting on any. */
#ifndef CLI_TREE_OPERAND_H
#define CLI_TREE_OPERAND_H

#include "../common/remote.h"
#include "tree.h"

struct operand {
	const char *text;            /* for messages */
	const struct remote *remote; /* NULL for a local path */
	struct place place;
};

/* free() the items. */
struct operands {
	struct operand *items;
	size_t count;
};

/* A bad location ends the program. `text` must outlast the operand. */
struct operand operand_parse(const char *text, enum wildcards wildcards);
/* Appends a glob's matches, or any other operand itself. Reports what fails. */
void operand_expand(const struct operand *operand, struct operands *into);
/* Whether it is "-". */
bool operand_is_stream(const struct operand *operand);
/* As the tree's lookup. A glob's match costs no call. */
struct tree_node *operand_lookup(const struct operand *operand, uint32_t flags, nfsc_attrs *attrs,
                                 nfsc_error *error);
/* Reports a failure of the operand, or of a path below it, from any thread. */
void operand_report(const struct operand *operand, const char *below, const nfsc_error *error);

#endif
