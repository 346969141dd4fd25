#include "tls.h"

#include "server.h"

#include <err.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { FLAVOR_TLS = 7, REPLY = 1 };

static const char *settings;

void tls_offer(const char *settings_path)
{
	settings = settings_path;
	signal(SIGPIPE, SIG_IGN);
}

/* Refuses a client that does not offer "sunrpc", and that alone. */
static int check_hello(SSL *ssl, int *alert, void *unused)
{
	static const char expected[] = "\0\7\6sunrpc";
	const uint8_t *list;
	size_t size;
	(void)unused;
	*alert = SSL_AD_NO_APPLICATION_PROTOCOL;
	return SSL_client_hello_get0_ext(ssl, TLSEXT_TYPE_application_layer_protocol_negotiation,
	                                 &list, &size) &&
	       size == sizeof expected - 1 && memcmp(list, expected, size) == 0;
}

static int select_protocol(SSL *ssl, const uint8_t **chosen, uint8_t *chosen_size,
                           const uint8_t *offered, unsigned offered_size, void *unused)
{
	(void)ssl, (void)unused;
	*chosen = offered + 1;
	*chosen_size = (uint8_t)(offered_size - 1);
	return SSL_TLSEXT_ERR_OK;
}

static SSL *new_session(FILE *file)
{
	SSL_CTX *context = need(SSL_CTX_new(TLS_server_method()));
	SSL_CONF_CTX *conf = need(SSL_CONF_CTX_new());
	SSL_CONF_CTX_set_flags(conf, SSL_CONF_FLAG_FILE | SSL_CONF_FLAG_SERVER |
	                                     SSL_CONF_FLAG_CERTIFICATE);
	SSL_CONF_CTX_set_ssl_ctx(conf, context);
	SSL_CTX_set_mode(context, SSL_MODE_ENABLE_PARTIAL_WRITE);
	SSL_CTX_set_client_hello_cb(context, check_hello, NULL);
	SSL_CTX_set_alpn_select_cb(context, select_protocol, NULL);
	for (char command[64], value[4096]; fscanf(file, "%63s %4095[^\n]", command, value) == 2;) {
		if (strcmp(command, "ALPN") == 0)
			SSL_CTX_set_alpn_select_cb(context, NULL, NULL);
		else if (SSL_CONF_cmd(conf, command, value) <= 0)
			errx(1, "%s: cannot use %s %s", settings, command, value);
	}
	SSL_CONF_CTX_finish(conf);
	SSL_CONF_CTX_free(conf);
	SSL *ssl = need(SSL_new(context));
	SSL_CTX_free(context);
	return ssl;
}

/* The NULL procedure, with an empty AUTH_TLS credential and an empty AUTH_NONE verifier. */
static bool is_probe(struct reader *call)
{
	for (int i = 0; i < 4; i++)
		get32(call);
	uint32_t procedure = get32(call), flavor = get32(call), size = get32(call);
	return procedure == 0 && flavor == FLAVOR_TLS && size == 0 && get64(call) == 0 &&
	       !call->failed && !call->left;
}

static void send_offer(struct connection *connection, uint32_t xid)
{
	static const char offer[] = "STARTTLS";
	const uint32_t header[] = {0, xid, REPLY, 0, FLAVOR_NONE, sizeof offer - 1};
	struct output output = {0};
	for (size_t i = 0; i < COUNT(header); i++)
		put32(&output.data, header[i]);
	put_bytes(&output.data, offer, sizeof offer - 1);
	put32(&output.data, 0);
	set32(&output.data, 0, LAST_FRAGMENT | (uint32_t)(output.data.size - 4));
	connection_send(connection, &output);
}

bool tls_answer_probe(struct connection *connection)
{
	struct transport *transport = &connection->transport;
	struct reader call = {connection->record.bytes, connection->record.size, false};
	uint32_t xid = get32(&call);
	FILE *file = settings && !transport->tls && is_probe(&call) ? fopen(settings, "re") : NULL;
	if (!file)
		return false;
	send_offer(connection, xid);
	if (transport->fd >= 0) {
		transport->tls = new_session(file);
		SSL_set_fd(transport->tls, transport->fd);
		SSL_set_accept_state(transport->tls);
	}
	fclose(file);
	return true;
}

static ssize_t moved(const SSL *ssl, int result)
{
	int why = SSL_get_error(ssl, result);
	ERR_clear_error();
	if (why == SSL_ERROR_WANT_READ || why == SSL_ERROR_WANT_WRITE)
		return 0;
	return result > 0 ? result : -1;
}

ssize_t tls_read(struct transport *transport, void *bytes, size_t size)
{
	size_t total = 0;
	ssize_t got = 1;
	for (; total < size && got > 0; total += got > 0 ? (size_t)got : 0)
		got = moved(transport->tls,
		            SSL_read(transport->tls, (char *)bytes + total, (int)(size - total)));
	return total ? (ssize_t)total : got;
}

ssize_t tls_write(struct transport *transport, const void *bytes, size_t size)
{
	return moved(transport->tls, SSL_write(transport->tls, bytes, (int)size));
}

bool tls_has_buffered(const struct transport *transport)
{
	return transport->tls && SSL_pending(transport->tls) > 0;
}

void tls_end(struct transport *transport)
{
	SSL_free(transport->tls);
	transport->tls = NULL;
}
