#include "rpc/tls/tls.h"

#include "base/error.h"
#include "rpc/tls/error.h"
#include "rpc/tls/probe.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>

struct tls_client {
	/* Linux allows few pending handshakes, and closes the connections beyond them. */
	pthread_mutex_t one_at_a_time;
	const struct tls_settings *settings;
	SSL_CTX *context;
	char name[];
};

struct tls_session {
	SSL *ssl;
	const char *name;
	bool has_buffered;
	nfsc_error failure; /* kept until the bytes that came before it have been taken */
};

struct tls_client *tls_client_new(const struct tls_settings *settings, const char *host)
{
	const char *name = settings->server_name ? settings->server_name : host;
	size_t length = strlen(name);
	struct tls_client *client = calloc(1, sizeof *client + length + 1);

	if (!client)
		return NULL;
	pthread_mutex_init(&client->one_at_a_time, NULL);
	client->settings = settings;
	/* A certificate has a name without the dot that makes it absolute. */
	memcpy(client->name, name, length > 1 && name[length - 1] == '.' ? length - 1 : length);
	return client;
}

void tls_client_free(struct tls_client *client)
{
	if (!client)
		return;
	SSL_CTX_free(client->context);
	pthread_mutex_destroy(&client->one_at_a_time);
	free(client);
}

static bool is_for_rpc_servers(const X509 *certificate)
{
	static const char rpc_tls_server[] = "1.3.6.1.5.5.7.3.34";
	EXTENDED_KEY_USAGE *usages = X509_get_ext_d2i(certificate, NID_ext_key_usage, NULL, NULL);
	bool found = false;

	for (int i = 0; i < sk_ASN1_OBJECT_num(usages); i++) {
		char oid[64];

		found |= OBJ_obj2txt(oid, sizeof oid, sk_ASN1_OBJECT_value(usages, i), 1) > 0 &&
		         strcmp(oid, rpc_tls_server) == 0;
	}
	EXTENDED_KEY_USAGE_free(usages);
	return found;
}

/* OpenSSL knows only the web's purpose for a server; RFC 9289 adds one. */
static int verify(int acceptable, X509_STORE_CTX *store)
{
	if (acceptable || X509_STORE_CTX_get_error(store) != X509_V_ERR_INVALID_PURPOSE ||
	    !is_for_rpc_servers(X509_STORE_CTX_get_current_cert(store)))
		return acceptable;
	X509_STORE_CTX_set_error(store, X509_V_OK);
	return 1;
}

/* Else OpenSSL would ask on the terminal. */
static int refuse_passphrase(char *buffer, int size, int writing, void *was_asked)
{
	(void)buffer, (void)size, (void)writing;
	*(bool *)was_asked = true;
	return -1;
}

static int load_key(SSL_CTX *context, const char *path, nfsc_error *error)
{
	static const char what[] = "the client key";
	FILE *file = fopen(path, "re");
	bool is_locked = false;
	EVP_PKEY *key;
	int result = 0;

	if (!file)
		return tls_fail_file(what, path, strerror(errno), error);
	key = PEM_read_PrivateKey(file, NULL, refuse_passphrase, &is_locked);
	fclose(file);
	if (!key)
		result = tls_fail_file(
			what, path, is_locked ? "it has a passphrase" : "it holds no key", error);
	else if (!X509_check_private_key(SSL_CTX_get0_certificate(context), key))
		result = tls_fail_file(what, path, "it belongs to another certificate", error);
	else if (!SSL_CTX_use_PrivateKey(context, key))
		result = tls_fail_file(what, path, NULL, error);
	EVP_PKEY_free(key);
	return result;
}

static int load_files(SSL_CTX *context, const struct tls_settings *settings, nfsc_error *error)
{
	const char *certificate = settings->certificate_file;

	if (!settings->ca_file && !SSL_CTX_set_default_verify_paths(context))
		return tls_fail_file("the system's", "trust store", NULL, error);
	if (settings->ca_file && !SSL_CTX_load_verify_file(context, settings->ca_file))
		return tls_fail_file("the authority's certificate", settings->ca_file, NULL, error);
	if (!certificate && settings->mode != XPRTSEC_MTLS)
		return 0;
	if (!certificate)
		return tls_fail_without_certificate("xprtsec=mtls needs", error);
	if (!SSL_CTX_use_certificate_chain_file(context, certificate))
		return tls_fail_file("the client certificate", certificate, NULL, error);
	return load_key(context, settings->key_file ? settings->key_file : certificate, error);
}

static bool is_tunnel(const struct tls_client *client)
{
	return client->settings->mode == XPRTSEC_TUNNEL;
}

/* RFC 9289, section 5, does not bind a tunnel, whose far end knows nothing of RPC. */
static bool choose_protocols(const struct tls_client *client, SSL_CTX *context)
{
	static const unsigned char protocols[] = "\6sunrpc";

	if (is_tunnel(client))
		return SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION) &&
		       SSL_CTX_set_cipher_list(context,
		                               "ECDHE+AESGCM:ECDHE+CHACHA20:DHE+AESGCM:!aNULL");
	return SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) &&
	       SSL_CTX_set_alpn_protos(context, protocols, sizeof protocols - 1) == 0;
}

static int make_context(struct tls_client *client, nfsc_error *error)
{
	SSL_CTX *context;
	int result;

	/* To OpenSSL, a dot in front would stand for every name below. */
	if (!*client->name || *client->name == '.' ||
	    strlen(client->name) > TLSEXT_MAXLEN_host_name)
		return FAIL_USAGE(error, "not a name that a certificate can have: %s",
		                  client->name);
	/* Without its exit handler, which would pull OpenSSL from under the I/O thread. */
	OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
	context = SSL_CTX_new(TLS_client_method());
	if (!context || !choose_protocols(client, context))
		result = fail_memory(error);
	else
		result = load_files(context, client->settings, error);
	if (result < 0) {
		SSL_CTX_free(context);
		return result;
	}
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, verify);
	SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
	SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
	SSL_CTX_set_read_ahead(context, 1);
	SSL_CTX_set_default_read_buffer_len(context, 256 * KIB);
	client->context = context;
	return 0;
}

static bool expect_name(SSL *ssl, const struct tls_client *client)
{
	const char *name = client->name;

	SSL_set_hostflags(ssl, is_tunnel(client) ? X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS
	                                         : X509_CHECK_FLAG_NO_WILDCARDS);
	return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), name) ||
	       (SSL_set1_host(ssl, name) && SSL_set_tlsext_host_name(ssl, name));
}

static int shake_hands(struct tls_session *session, int fd, struct deadline deadline,
                       nfsc_error *error)
{
	int result = 0, outcome;

	ERR_clear_error();
	while (result == 0 && (outcome = SSL_connect(session->ssl)) != 1) {
		int status = SSL_get_error(session->ssl, outcome);

		if (status != SSL_ERROR_WANT_READ && status != SSL_ERROR_WANT_WRITE)
			return tls_fail(session->ssl, status, session->name, error);
		result = socket_wait(fd, status == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT, deadline,
		                     error);
	}
	return result;
}

static int protect(struct tls_client *client, struct stream *stream, struct deadline deadline,
                   nfsc_error *error)
{
	struct tls_session *session = calloc(1, sizeof *session);

	if (!session)
		return fail_memory(error);
	stream->tls = session;
	session->name = client->name;
	session->has_buffered = true;
	session->ssl = SSL_new(client->context);
	if (!session->ssl || !SSL_set_fd(session->ssl, stream->fd) ||
	    !expect_name(session->ssl, client))
		return fail_memory(error);
	return shake_hands(session, stream->fd, deadline, error);
}

int tls_start(struct tls_client *client, struct stream *stream, const struct rpc_program *program,
              struct deadline deadline, nfsc_error *error)
{
	int result;

	pthread_mutex_lock(&client->one_at_a_time);
	result = client->context ? 0 : make_context(client, error);
	if (result == 0 && !is_tunnel(client))
		result = tls_probe(stream, program, deadline, error);
	if (result == 0)
		result = protect(client, stream, deadline, error);
	pthread_mutex_unlock(&client->one_at_a_time);
	return result;
}

/* No close_notify: records mark their own ends, and this thread may not have SIGPIPE blocked. */
void tls_session_free(struct tls_session *session)
{
	if (session)
		SSL_free(session->ssl);
	free(session);
}

/* A server that refuses our certificate says so and closes, which a write may notice first. */
static void look_for_alert(struct tls_session *session)
{
	nfsc_error found;
	size_t size;
	char byte;

	if (SSL_peek_ex(session->ssl, &byte, 1, &size))
		return;
	tls_fail(session->ssl, SSL_get_error(session->ssl, 0), session->name, &found);
	if (found.kind == NFSC_KIND_DENIED)
		session->failure = found;
}

/* Whether all of `part` was moved. */
static bool move_part(struct tls_session *session, struct iovec part, bool writing, size_t *total)
{
	for (size_t done = 0, size; done < part.iov_len; done += size, *total += size) {
		char *bytes = (char *)part.iov_base + done;
		int status;

		errno = 0;
		if (writing ? SSL_write_ex(session->ssl, bytes, part.iov_len - done, &size)
		            : SSL_read_ex(session->ssl, bytes, part.iov_len - done, &size))
			continue;
		status = SSL_get_error(session->ssl, 0);
		if (status != SSL_ERROR_WANT_READ && status != SSL_ERROR_WANT_WRITE)
			tls_fail(session->ssl, status, session->name, &session->failure);
		if (writing && status == SSL_ERROR_SYSCALL)
			look_for_alert(session);
		return false;
	}
	return true;
}

static ssize_t move(struct tls_session *session, const struct iovec *parts, int count, bool writing,
                    nfsc_error *error)
{
	bool whole = session->failure.code == 0;
	size_t total = 0;

	ERR_clear_error();
	for (int i = 0; i < count && whole; i++)
		whole = move_part(session, parts[i], writing, &total);
	if (!writing || session->failure.code != 0)
		session->has_buffered = whole || session->failure.code != 0;
	if (total == 0 && session->failure.code != 0)
		return fail_again(error, &session->failure);
	return (ssize_t)total;
}

ssize_t tls_read(struct tls_session *session, const struct iovec *parts, int count,
                 nfsc_error *error)
{
	return move(session, parts, count, false, error);
}

ssize_t tls_write(struct tls_session *session, const struct iovec *parts, int count,
                  nfsc_error *error)
{
	return move(session, parts, count, true, error);
}

bool tls_has_buffered(const struct tls_session *session)
{
	return session->has_buffered;
}
