/*
 * Serves client_files.c on loopback, and spoils its replies. An edit is: the call's number; how
 * many such calls to let pass, plus 128 if it then keeps applying; the action; a two-byte number;
 * and a length with that many bytes. No call goes unanswered on a connection that stays open, so
 * the client never has to wait for a timeout.
 */
#include "client.h"

#include "base/macros.h"
#include "nfs3/call.h"
#include "rpc/record.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { EDITS_MAX = 12, CONNECTIONS_MAX = 32, XID_SIZE = 4, HEADER_SIZE = 24, LASTING = 128 };
enum { STOP, LISTENER, FIRST_CONNECTION };

enum action {
	/* What a sound server may do. */
	FRAGMENT, /* ends the first fragment after `number` bytes */
	DOUBLE,
	SHORTEN, /* moves at most `number` + 1 bytes or entries */
	REFUSE,  /* with the status `number` */
	CUT,     /* after the call was carried out */
	RESTART,
	/* Lies. Offsets count from after the XID. */
	OVERWRITE, /* at offset `number` */
	REPLACE,   /* all from offset `number` on */
	RAW,       /* sends the bytes in place of the record, and ends the connection */
	ACTIONS
};

struct edit {
	uint32_t call, skips;
	bool is_lasting, is_spent;
	enum action action;
	size_t number;
	struct input bytes;
};

static struct {
	pthread_t thread;
	struct pollfd fds[FIRST_CONNECTION + CONNECTIONS_MAX];
	int stop_fd;
	unsigned port;
	struct edit edits[EDITS_MAX];
	size_t edit_count;
	_Atomic enum harm harm;
	struct files files;
} server;

/* NOENT denies that a name exists. Other refusals say nothing false about the files. */
static enum harm harm_of(const struct edit *edit)
{
	bool denies = edit->action == REFUSE &&
	              (edit->number == NFS3ERR_NOENT || edit->number == NFS3_OK);

	if (edit->action >= OVERWRITE || denies)
		return HARM_LIES;
	return edit->action == REFUSE ? HARM_FAULTS : HARM_NONE;
}

static struct edit *pick_edit(uint32_t call)
{
	struct edit *picked = NULL;

	for (struct edit *edit = server.edits; edit < server.edits + server.edit_count; edit++) {
		if (edit->call != call || edit->is_spent)
			continue;
		if (edit->skips > 0)
			edit->skips--;
		else if (!picked)
			picked = edit;
	}
	if (picked)
		server.harm = GREATER(server.harm, harm_of(picked));
	return picked;
}

static void spoil(const struct edit *edit, struct message *reply)
{
	size_t offset = LESSER(XID_SIZE + edit->number, reply->size);

	memcpy(reply->bytes + offset, edit->bytes.bytes, edit->bytes.size);
	offset += edit->bytes.size;
	reply->size = edit->action == REPLACE ? offset : GREATER(offset, reply->size);
}

/* The client answers these by trying again until its timeout, so no edit may keep giving them. */
static bool asks_for_patience(const struct message *message)
{
	struct input reply = {message->bytes, message->size, false};
	uint32_t acceptance;

	take_bytes(&reply, 16);
	take_opaque(&reply, MAX_AUTH_BYTES);
	acceptance = take_word(&reply);
	return acceptance == PROG_UNAVAIL || take_word(&reply) == NFS3ERR_JUKEBOX;
}

static void send_fragment(int fd, const uint8_t *bytes, size_t size, uint32_t last)
{
	uint32_t mark = htonl(last | (uint32_t)size);
	struct iovec parts[] = {{&mark, sizeof mark}, {(void *)bytes, size}};

	sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
}

/* Whether the connection stays open. */
static bool deliver(int fd, struct edit *edit, struct message *reply)
{
	size_t first = edit->action == FRAGMENT ? LESSER(edit->number, reply->size) : 0;
	bool ends = edit->action == CUT || edit->action == RESTART || edit->action == RAW;

	if (edit->action == OVERWRITE || edit->action == REPLACE)
		spoil(edit, reply);
	edit->is_spent = ends || !edit->is_lasting || asks_for_patience(reply);
	if (edit->action == RAW)
		send(fd, edit->bytes.bytes, edit->bytes.size, MSG_NOSIGNAL);
	if (ends)
		return false;
	if (edit->action == FRAGMENT)
		send_fragment(fd, reply->bytes, first, 0);
	if (edit->action == DOUBLE)
		send_fragment(fd, reply->bytes, reply->size, RECORD_LAST_FRAGMENT);
	send_fragment(fd, reply->bytes + first, reply->size - first, RECORD_LAST_FRAGMENT);
	return true;
}

/* Leaves the arguments. UMNT, like NULL, has no results. */
static uint32_t take_header(struct input *call, struct message *reply)
{
	uint32_t program, procedure;

	message_add_word(reply, take_word(call));
	message_add_word(reply, REPLY);
	while (reply->size < HEADER_SIZE)
		message_add_word(reply, 0);
	REQUIRE(take_word(call) == CALL);
	REQUIRE(take_word(call) == RPC_MSG_VERSION);
	program = take_word(call);
	REQUIRE(take_word(call) == 3);
	procedure = take_word(call);
	for (int i = 0; i < 2; i++) {
		take_word(call);
		take_opaque(call, MAX_AUTH_BYTES);
	}
	REQUIRE(!call->ran_out && call->size % 4 == 0 && procedure <= NFS_COMMIT);
	if (program == nfs_program.number)
		return procedure;
	return procedure == 1 ? CALL_MNT : procedure == 5 ? CALL_EXPORT : NFS_NULL;
}

static bool serve_call(int fd)
{
	static struct message request, reply;
	struct input arguments = {request.bytes, 0, false};
	struct edit none = {.action = ACTIONS}, *edit;
	uint32_t mark, call;

	if (recv(fd, &mark, sizeof mark, MSG_WAITALL) != sizeof mark)
		return false;
	arguments.size = ntohl(mark) ^ RECORD_LAST_FRAGMENT;
	REQUIRE(arguments.size <= sizeof request.bytes);
	if (recv(fd, request.bytes, arguments.size, MSG_WAITALL) != (ssize_t)arguments.size)
		return false;
	reply.size = 0;
	call = take_header(&arguments, &reply);
	if (!(edit = pick_edit(call)))
		edit = &none;
	if (edit->action == RESTART)
		files_restart(&server.files);
	else if (edit->action == REFUSE)
		message_add_word(&reply, (uint32_t)edit->number);
	else
		files_answer(&server.files, call, arguments,
		             edit->action == SHORTEN ? edit->number + 1 : FILE_SIZE, &reply);
	return deliver(fd, edit, &reply);
}

/* Abortively, or thousands of runs would use up the machine's ports. */
static void hang_up(struct pollfd *connection)
{
	setsockopt(connection->fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
	           sizeof(struct linger));
	close(connection->fd);
	connection->fd = -1;
}

static void admit(void)
{
	struct pollfd *slot = server.fds + FIRST_CONNECTION;

	for (; slot->fd >= 0; slot++)
		REQUIRE(slot + 1 < server.fds + COUNT_OF(server.fds));
	slot->fd = accept(server.fds[LISTENER].fd, NULL, NULL);
	setsockopt(slot->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
}

/* Stops only when nothing else is pending, so that no connection is left to the next run. */
static void *serve(void *unused)
{
	int ready;

	do {
		ready = poll(server.fds, COUNT_OF(server.fds), -1);
		for (size_t i = FIRST_CONNECTION; ready > 0 && i < COUNT_OF(server.fds); i++)
			if (server.fds[i].revents && !serve_call(server.fds[i].fd))
				hang_up(&server.fds[i]);
		if (ready > 0 && server.fds[LISTENER].revents)
			admit();
	} while (ready != 1 || !server.fds[STOP].revents);
	return unused;
}

static void listen_once(void)
{
	struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	REQUIRE(fd >= 0 && bind(fd, (struct sockaddr *)&address, sizeof address) == 0);
	REQUIRE(listen(fd, CONNECTIONS_MAX) == 0);
	REQUIRE(getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof address}) == 0);
	for (size_t i = 0; i < COUNT_OF(server.fds); i++)
		server.fds[i] = (struct pollfd){i == LISTENER ? fd : -1, POLLIN, 0};
	server.port = ntohs(address.sin_port);
}

static struct edit take_edit(struct input *input)
{
	struct edit edit = {.call = (uint32_t)take_number(input, 1) % CALL_KINDS};
	uint32_t when = (uint32_t)take_number(input, 1);

	edit.skips = when % 8;
	edit.is_lasting = when >= LASTING;
	edit.action = (enum action)(take_number(input, 1) % ACTIONS);
	edit.number = (size_t)take_number(input, 2);
	edit.bytes = take_bytes(input, (size_t)take_number(input, 1));
	return edit;
}

unsigned server_start(struct input edits)
{
	int stop[2];

	if (server.port == 0)
		listen_once();
	for (server.edit_count = 0; server.edit_count < EDITS_MAX && edits.size > 0;)
		server.edits[server.edit_count++] = take_edit(&edits);
	server.files = (struct files){0};
	server.harm = HARM_NONE;
	REQUIRE(pipe(stop) == 0);
	server.fds[STOP].fd = stop[0];
	server.stop_fd = stop[1];
	REQUIRE(pthread_create(&server.thread, NULL, serve, NULL) == 0);
	return server.port;
}

enum harm server_harm(void)
{
	return server.harm;
}

const struct files *server_stop(void)
{
	close(server.stop_fd);
	pthread_join(server.thread, NULL);
	close(server.fds[STOP].fd);
	for (size_t i = FIRST_CONNECTION; i < COUNT_OF(server.fds); i++)
		if (server.fds[i].fd >= 0)
			hang_up(&server.fds[i]);
	return &server.files;
}
