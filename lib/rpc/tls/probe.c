#include "rpc/tls/probe.h"

#include "base/error.h"
#include "base/hash.h"
#include "rpc/message.h"
#include "rpc/record.h"

#include <string.h>

enum { FLAVOR_TLS = 7 };

struct probe {
	struct stream *stream;
	struct deadline deadline;
	struct buffer_pool buffers;
	struct rpc_call call;
};

static int send_probe(struct probe *probe, nfsc_error *error)
{
	struct outgoing message;
	ssize_t result = 0;

	if (message_build(&message, &probe->buffers, &probe->call) < 0)
		return fail_memory(error);
	while (result >= 0 && message.head.size > 0) {
		struct iovec part = {message.head.bytes, message.head.size};

		if ((result = socket_wait(probe->stream->fd, POLLOUT, probe->deadline, error)) ==
		            0 &&
		    (result = stream_write(probe->stream, &part, 1, error)) > 0)
			outgoing_skip(&message, (size_t)result);
	}
	outgoing_release(&message);
	return (int)LESSER(result, 0);
}

/* Byte by byte, so that nothing which follows the reply is taken from TLS. */
static int receive_reply(struct probe *probe, struct slice *record, nfsc_error *error)
{
	struct record_reader reader;
	ssize_t result = 0;

	record_reader_init(&reader, &probe->buffers, MESSAGE_HEADER_MAX);
	while (result >= 0 && !record_take(&reader, record)) {
		uint8_t byte;

		if ((result = socket_wait(probe->stream->fd, POLLIN, probe->deadline, error)) ==
		            0 &&
		    (result = stream_read(probe->stream, &(struct iovec){&byte, 1}, 1, error)) > 0)
			result = record_feed(&reader, &byte, 1, error);
	}
	record_reader_destroy(&reader);
	return (int)LESSER(result, 0);
}

static int check_reply(const struct probe *probe, struct slice record, nfsc_error *error)
{
	static const char offer[] = "STARTTLS";
	struct reply_header header;
	const struct opaque_auth *verifier = &header.message.acpted_rply.ar_verf;
	int result = message_decode_reply(record, &header, error);

	if (result < 0)
		return result;
	if (header.message.rm_xid == probe->call.tracking.xid &&
	    header.message.rm_reply.rp_stat == MSG_ACCEPTED && verifier->oa_flavor == AUTH_NONE &&
	    verifier->oa_length == strlen(offer) &&
	    memcmp(verifier->oa_base, offer, strlen(offer)) == 0)
		return 0;
	error_format(error, EACCES, "the server does not offer TLS");
	error_hint(error,
	           "turn it on at the server (on Linux, tlshd and the export option xprtsec); "
	           "nothing is sent in clear instead");
	error->protocol = NFSC_PROTOCOL_TLS;
	return -EACCES;
}

int tls_probe(struct stream *stream, const struct rpc_program *program, struct deadline deadline,
              nfsc_error *error)
{
	struct rpc_auth auth = {.credential.oa_flavor = FLAVOR_TLS};
	struct probe probe = {.stream = stream, .deadline = deadline};
	struct slice record = {0};
	int result;

	probe.call.request = (struct rpc_request){.auth = &auth, .program = program};
	probe.call.tracking.xid = (uint32_t)hash_random();
	buffer_pool_init(&probe.buffers);
	if ((result = send_probe(&probe, error)) == 0 &&
	    (result = receive_reply(&probe, &record, error)) == 0)
		result = check_reply(&probe, record, error);
	slice_release(&record);
	buffer_pool_destroy(&probe.buffers);
	return result;
}
