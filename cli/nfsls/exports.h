/* The list of a server's exports. */
#ifndef NFSLS_EXPORTS_H
#define NFSLS_EXPORTS_H

#include "../common/remote.h"

void exports_print(const struct remote *host);

#endif
