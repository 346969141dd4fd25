/* The list of a server's exports. */
#ifndef CLI_NFSLS_EXPORTS_H
#define CLI_NFSLS_EXPORTS_H

#include "../common/remote.h"

void exports_print(const struct remote *host);

#endif
