/* Telling the NFS server's own statuses from other failures, whatever its version. */
#include <nfsclient.h>

int nfsc_error_is_answer(const nfsc_error *error)
{
	return error &&
	       (error->protocol == NFSC_PROTOCOL_NFS3 || error->protocol == NFSC_PROTOCOL_NFS4);
}
