#include "rpc/gss/error.h"

#include "base/error.h"

#include <krb5.h>
#include <stdio.h>

enum { STATUS_TEXT_SIZE = 256 };

struct advice {
	const char *cause, *hint;
};

static struct advice advise(struct gss_status status)
{
	krb5_error_code code = (krb5_error_code)status.minor;
	OM_uint32 routine = GSS_ROUTINE_ERROR(status.major);

	if (routine == GSS_S_CREDENTIALS_EXPIRED || code == KRB5KRB_AP_ERR_TKT_EXPIRED)
		return (struct advice){"the Kerberos ticket has expired",
		                       "run kinit again; a long job can get its own tickets from a "
		                       "keytab named in KRB5_CLIENT_KTNAME"};
	if (code == KRB5KDC_ERR_S_PRINCIPAL_UNKNOWN)
		return (struct advice){"Kerberos does not know the server's principal",
		                       "use the server's full name, as in its principal nfs/NAME, "
		                       "or have that principal created"};
	if (code == KRB5_KDC_UNREACH || code == KRB5_REALM_UNKNOWN ||
	    code == KRB5_REALM_CANT_RESOLVE)
		return (struct advice){
			"no Kerberos KDC can be reached",
			"check the realm's kdc in krb5.conf, and the way to its port 88"};
	if (code == KRB5KRB_AP_ERR_SKEW || code == KRB5KRB_AP_ERR_TKT_NYV)
		return (struct advice){"the clocks differ too much for Kerberos",
		                       "set the time on this machine, the server and the KDC"};
	if (routine == GSS_S_NO_CRED || code == KRB5_CC_NOTFOUND || code == KRB5_FCC_NOFILE)
		return (struct advice){"there is no Kerberos ticket",
		                       "run kinit, or name a keytab in KRB5_CLIENT_KTNAME; klist "
		                       "shows the tickets at hand"};
	return (struct advice){"Kerberos failed", "KRB5_TRACE=/dev/stderr shows each of its steps"};
}

static const char *status_text(OM_uint32 status, int type, char text[STATUS_TEXT_SIZE])
{
	gss_buffer_desc words = GSS_C_EMPTY_BUFFER;
	OM_uint32 minor, more = 0;

	if (gss_display_status(&minor, status, type, GSS_C_NO_OID, &more, &words) == GSS_S_COMPLETE)
		snprintf(text, STATUS_TEXT_SIZE, "%.*s", (int)words.length, (char *)words.value);
	else
		snprintf(text, STATUS_TEXT_SIZE, "status %#x", status);
	gss_release_buffer(&minor, &words);
	return text;
}

static int classify(OM_uint32 major, nfsc_error *error)
{
	error->kind = NFSC_KIND_DENIED;
	error->protocol = NFSC_PROTOCOL_GSS;
	error->status = major;
	return error_result(error->code);
}

int kerberos_fail(struct gss_status status, nfsc_error *error)
{
	struct advice advice = advise(status);
	char text[STATUS_TEXT_SIZE];

	if (status.minor == ENOMEM)
		return fail_memory(error);
	error_format(error, EACCES, "%s: %s", advice.cause,
	             status.minor != 0 ? status_text(status.minor, GSS_C_MECH_CODE, text)
	                               : status_text(status.major, GSS_C_GSS_CODE, text));
	error_hint(error, "%s", advice.hint);
	return classify(status.major, error);
}

int kerberos_fail_refused(const char *why, OM_uint32 major, nfsc_error *error)
{
	error_format(error, EACCES, "the server does not accept the Kerberos ticket: %s", why);
	error_hint(error, "it may have Kerberos turned off, a wrong clock, or a keytab without the "
	                  "present key of nfs/NAME; after a change of that key, run kinit again");
	return classify(major, error);
}

int kerberos_fail_remote(struct gss_status status, nfsc_error *error)
{
	char text[STATUS_TEXT_SIZE], why[2 * STATUS_TEXT_SIZE];

	/* The minor status is in the terms of the server's library. */
	snprintf(why, sizeof why, "%s (minor status %d)",
	         status_text(status.major, GSS_C_GSS_CODE, text), (int)status.minor);
	return kerberos_fail_refused(why, status.major, error);
}

int kerberos_fail_reply(const char *part, OM_uint32 major, nfsc_error *error)
{
	error_format(error, EBADMSG, "a reply fails Kerberos's check of its %s", part);
	error_hint(error, "it was damaged or altered on the way, and was not used");
	return classify(major, error);
}
