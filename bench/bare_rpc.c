#include "bare_rpc.h"

#include <arpa/inet.h>
#include <err.h>
#include <netinet/tcp.h>
#include <sys/uio.h>
#include <unistd.h>

enum { MARK_SIZE = 4, RPC_VERSION = 2, PROGRAM_VERSION = 3, AUTH_SYS = 1, AUTH_SYS_SIZE = 20 };
#define LAST_FRAGMENT 0x80000000U

static struct buffer call;
/* At random, or the server's reply cache would answer for an earlier run. */
static uint32_t first_xid;

void link_open(struct link *link, const char *address, uint16_t port)
{
	struct sockaddr_in server = {.sin_family = AF_INET, .sin_port = htons(port)};
	if (inet_pton(AF_INET, address, &server.sin_addr) != 1)
		errx(2, "%s is no IPv4 address", address);
	if (!first_xid && getentropy(&first_xid, sizeof first_xid) != 0)
		err(1, "getentropy");
	link->socket = socket(AF_INET, SOCK_STREAM, 0);
	if (connect(link->socket, (struct sockaddr *)&server, sizeof server) != 0)
		err(1, "connect to port %d", port);
	setsockopt(link->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

struct buffer *call_begin(uint32_t id, uint32_t program, uint32_t procedure)
{
	const uint32_t header[] = {first_xid + id,  0,         RPC_VERSION, program,
	                           PROGRAM_VERSION, procedure, AUTH_SYS,    AUTH_SYS_SIZE};
	call.size = 0;
	put_zeros(&call, MARK_SIZE);
	for (size_t i = 0; i < COUNT(header); i++)
		put32(&call, header[i]);
	put_zeros(&call, AUTH_SYS_SIZE);
	put64(&call, 0); /* no verifier */
	return &call;
}

void call_send(struct link *link, const void *payload, size_t size)
{
	uint32_t zeros = 0;
	struct iovec parts[] = {
		{call.bytes, call.size}, {(void *)payload, size}, {&zeros, -size % 4}};
	size_t total = call.size + size + parts[2].iov_len;
	set32(&call, 0, LAST_FRAGMENT | (uint32_t)(total - MARK_SIZE));
	if (writev(link->socket, parts, COUNT(parts)) != (ssize_t)total)
		err(1, "cannot send a call");
}

/* The size of the record with its mark, as far as it is known. */
static size_t record_size(const struct link *link)
{
	struct reader mark = {link->record, link->received, false};
	size_t size = MARK_SIZE + (get32(&mark) & ~LAST_FRAGMENT);
	if (size > sizeof link->record)
		errx(1, "a reply is too long");
	return size;
}

bool reply_receive(struct link *link, uint32_t *id, struct reader *results)
{
	size_t missing = record_size(link) - link->received;
	ssize_t size = read(link->socket, link->record + link->received, missing);
	if (size <= 0)
		errx(1, "the connection was lost");
	link->received += (size_t)size;
	if (link->received < record_size(link))
		return false;

	*results = (struct reader){link->record + MARK_SIZE, link->received - MARK_SIZE, false};
	link->received = 0;
	*id = get32(results) - first_xid;
	get32(results); /* it is a reply */
	/* Accepted, an empty verifier of no flavour, carried out, and the status: all are 0. */
	for (int word = 0; word < 5; word++)
		if (get32(results) != 0 || results->failed)
			errx(1, "the server refused a call");
	return true;
}

struct reader call_wait(struct link *link)
{
	uint32_t id;
	struct reader results;
	call_send(link, NULL, 0);
	while (!reply_receive(link, &id, &results))
		continue;
	return results;
}
