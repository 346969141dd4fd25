#include "rpc/tls/error.h"

#include "base/error.h"
#include "rpc/stream.h"

#include <openssl/err.h>
#include <string.h>

static const char *reason_text(unsigned long code)
{
	const char *reason = ERR_reason_error_string(code);

	if (ERR_SYSTEM_ERROR(code))
		return strerror(ERR_GET_REASON(code));
	return reason ? reason : "an unknown TLS failure";
}

int tls_fail_file(const char *what, const char *path, const char *why, nfsc_error *error)
{
	error_format(error, EACCES, "cannot use %s %s: %s", what, path,
	             why ? why : reason_text(ERR_peek_error()));
	error_hint(error, "it must be readable and in PEM format, with no passphrase");
	error->protocol = NFSC_PROTOCOL_TLS;
	ERR_clear_error();
	return -EACCES;
}

int tls_fail_without_certificate(const char *demand, nfsc_error *error)
{
	error_format(error, EACCES, "%s a client certificate", demand);
	error_hint(error, "use the options xprtsec=mtls, cert and key");
	error->protocol = NFSC_PROTOCOL_TLS;
	return -EACCES;
}

/* Only a tunnel allows TLS 1.2. */
static bool is_tunnel(const SSL *ssl)
{
	return SSL_CTX_get_min_proto_version(SSL_get_SSL_CTX(ssl)) < TLS1_3_VERSION;
}

static void explain_verification(const SSL *ssl, const char *name, nfsc_error *error)
{
	long verdict = SSL_get_verify_result(ssl);

	switch (verdict) {
	case X509_V_ERR_HOSTNAME_MISMATCH:
	case X509_V_ERR_IP_ADDRESS_MISMATCH:
		error_format(error, EACCES, "the server's certificate is not for the name %s",
		             name);
		error_hint(
			error,
			"use a name that it lists (%s), or give that name as the option servername",
			is_tunnel(ssl) ? "a wildcard stands for one label"
				       : "wildcards do not count");
		break;
	case X509_V_ERR_CERT_HAS_EXPIRED:
	case X509_V_ERR_CERT_NOT_YET_VALID:
		error_format(error, EACCES, "the server's certificate %s",
		             verdict == X509_V_ERR_CERT_HAS_EXPIRED ? "has expired"
		                                                    : "is not valid yet");
		error_hint(error, "renew it on the server, or correct this machine's clock");
		break;
	case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT:
	case X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY:
	case X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE:
	case X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT:
	case X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN:
		error_format(error, EACCES,
		             "the server's certificate is from an unknown authority");
		error_hint(error, "give that authority's certificate as the option cafile");
		break;
	default:
		error_format(error, EACCES, "the server's certificate is not acceptable: %s",
		             X509_verify_cert_error_string(verdict));
	}
	error->status = (uint32_t)verdict;
}

static bool is_about_our_certificate(const SSL *ssl, int alert)
{
	/* TLS 1.2 has no alert of its own for a missing one (RFC 5246, section 7.4.6). */
	if (alert == SSL_AD_HANDSHAKE_FAILURE)
		return SSL_version(ssl) == TLS1_2_VERSION && SSL_get0_peer_certificate(ssl);
	return (alert >= SSL_AD_BAD_CERTIFICATE && alert <= SSL_AD_CERTIFICATE_UNKNOWN) ||
	       alert == SSL_AD_UNKNOWN_CA || alert == SSL_AD_ACCESS_DENIED ||
	       alert == SSL_AD_DECRYPT_ERROR || alert == SSL_AD_CERTIFICATE_REQUIRED;
}

static void explain_client_certificate(const SSL *ssl, int alert, nfsc_error *error)
{
	if (SSL_get_certificate(ssl)) {
		error_format(error, EACCES, "the server refused the client certificate: %s",
		             SSL_alert_desc_string_long(alert));
		error_hint(error,
		           "it must be current, and from an authority that the server trusts");
	} else {
		tls_fail_without_certificate("the server requires", error);
		if (is_tunnel(ssl))
			error_hint(error, "give the options cert and key");
	}
	error->status = (uint32_t)alert;
}

static void explain_breakdown(const SSL *ssl, unsigned long code, nfsc_error *error)
{
	const char *versions = is_tunnel(ssl) ? "1.2 or 1.3" : "1.3";

	/* So late, it is damage on the way, which a new connection may mend. */
	if (SSL_get0_peer_certificate(ssl)) {
		error_format(error, ECONNRESET, "TLS failed: %s", reason_text(code));
		return;
	}
	error_format(error, EACCES, "no TLS %s session could be agreed: %s", versions,
	             reason_text(code));
	error_hint(error, "the server must allow TLS %s, and have a certificate and its key",
	           versions);
}

int tls_fail(const SSL *ssl, int status, const char *name, nfsc_error *error)
{
	int system_code = errno;
	unsigned long code = ERR_peek_error();
	int reason = ERR_GET_REASON(code);

	ERR_clear_error();
	if (status == SSL_ERROR_SYSCALL && system_code != 0 && system_code != EPIPE)
		return fail_errno(error, system_code);
	if (status != SSL_ERROR_SSL || reason == SSL_R_UNEXPECTED_EOF_WHILE_READING)
		return stream_fail_closed(error);
	if (reason == SSL_R_CERTIFICATE_VERIFY_FAILED)
		explain_verification(ssl, name, error);
	else if (is_about_our_certificate(ssl, reason - SSL_AD_REASON_OFFSET))
		explain_client_certificate(ssl, reason - SSL_AD_REASON_OFFSET, error);
	else
		explain_breakdown(ssl, code, error);
	error->protocol = NFSC_PROTOCOL_TLS;
	return error_result(error->code);
}
