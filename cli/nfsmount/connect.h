/* Finds the location, under the version of NFS that suits a mount best. */
#ifndef CLI_NFSMOUNT_CONNECT_H
#define CLI_NFSMOUNT_CONNECT_H

#include <nfsclient.h>

/* Sets the mount's client, version and fsid, and gives its root. A failure ends the program. */
nfsc_node *connect_to_location(nfsc_attrs *attrs);

#endif
