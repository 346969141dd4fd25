/* Making a name, and giving its node where the server's reply allows that. */
#ifndef NAMES_MAKE_H
#define NAMES_MAKE_H

#include "names/resolve.h"

/* `made` may be NULL. It is left alone if the reply lacks something, or memory does. */
void make_take_node(const struct place *place, const struct proto_file *file, nfsc_node **made);
/* The flags of `from` bind both paths. */
int make_link(nfsc *client, struct origin from, struct origin to, nfsc_node **made,
              nfsc_error *error);

#endif
