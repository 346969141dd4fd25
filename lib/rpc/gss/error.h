/* Turns Kerberos's failures into messages that say what to change. */
#ifndef RPC_GSS_ERROR_H
#define RPC_GSS_ERROR_H

#include <gssapi/gssapi.h>
#include <nfsclient.h>

struct gss_status {
	OM_uint32 major, minor;
};

/* A call to GSS-API has failed, just now and on this thread, which alone has the details. */
int kerberos_fail(struct gss_status status, nfsc_error *error);
/* The server will not set up a context. `why` must not be part of `error`. */
int kerberos_fail_refused(const char *why, OM_uint32 major, nfsc_error *error);
/* The same, where the server has sent its own status. */
int kerberos_fail_remote(struct gss_status status, nfsc_error *error);
/* This part of a reply does not prove that it is the server's. */
int kerberos_fail_reply(const char *part, OM_uint32 major, nfsc_error *error);

#endif
