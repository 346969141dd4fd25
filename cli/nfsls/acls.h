/* For --acl: fetches the ACLs of many items at once, and passes the items on in their order. */
#ifndef CLI_NFSLS_ACLS_H
#define CLI_NFSLS_ACLS_H

#include "../common/item.h"

/* Without --acl, `take` runs at once. */
void acls_add(const struct item *item, nfsc_node *node, void (*take)(const struct item *item));
/* Waits until every item has been passed on. */
void acls_finish(void);

#endif
