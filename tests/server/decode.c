/* Turns a record into a call, with its credentials and arguments. */
#include "server.h"

#include <stdio.h>
#include <string.h>

enum { AUTH_BODY_MAX = 400, MACHINE_NAME_MAX = 255, RPC_VERSION = 2 };

static void get_text(struct reader *reader, char text[TEXT_MAX + 1])
{
	struct reader bytes = get_opaque(reader, TEXT_MAX);
	memcpy(text, bytes.next, bytes.left);
	text[bytes.left] = '\0';
	reader->failed |= strlen(text) != bytes.left;
}

static uint32_t get_choice(struct reader *reader, uint32_t last)
{
	uint32_t choice = get32(reader);
	reader->failed |= choice > last;
	return reader->failed ? 0 : choice;
}

static struct timespec get_time(struct reader *reader)
{
	uint32_t seconds = get32(reader);
	return (struct timespec){.tv_sec = seconds, .tv_nsec = (long)get32(reader)};
}

static bool get_optional(struct reader *reader, uint32_t *value)
{
	bool present = get_choice(reader, 1);
	*value = present ? get32(reader) : 0;
	return present;
}

static void get_change(struct reader *reader, struct change *change)
{
	change->set_mode = get_optional(reader, &change->mode);
	change->set_uid = get_optional(reader, &change->uid);
	change->set_gid = get_optional(reader, &change->gid);
	change->set_size = get_choice(reader, 1);
	change->size = change->set_size ? get64(reader) : 0;
	for (size_t i = 0; i < 2; i++) {
		change->time_how[i] = get_choice(reader, CLIENT_TIME);
		if (change->time_how[i] == CLIENT_TIME)
			change->times[i] = get_time(reader);
	}
}

static void get_write(struct reader *reader, struct call *call)
{
	static const char *const names[] = {"unstable", "data_sync", "file_sync"};
	call->how = get_choice(reader, FILE_SYNC);
	call->how_name = names[call->how];
	call->data = get_opaque(reader, UINT32_MAX);
	reader->failed |= call->data.left != call->count;
}

static void get_create(struct reader *reader, struct call *call)
{
	static const char *const names[] = {"unchecked", "guarded", "exclusive"};
	call->how = get_choice(reader, EXCLUSIVE);
	call->how_name = names[call->how];
	if (call->how == EXCLUSIVE)
		call->verifier = get64(reader);
	else
		get_change(reader, &call->change);
}

static void get_mknod(struct reader *reader, struct call *call)
{
	call->type = get32(reader);
	bool device = call->type == NF3BLK || call->type == NF3CHR;
	if (device || call->type == NF3SOCK || call->type == NF3FIFO)
		get_change(reader, &call->change);
	if (device) {
		call->major = get32(reader);
		call->minor = get32(reader);
	}
}

static void get_mapping(struct reader *reader, struct call *call)
{
	call->wanted = program_of(get32(reader));
	call->wanted_version = get32(reader);
	if (call->wanted < PROGRAMS)
		snprintf(call->name, sizeof call->name, "%s", program_names[call->wanted]);
	if (call->version == 2) {
		call->wants_tcp = get32(reader) == IPPROTO_TCP;
		get32(reader);
		return;
	}
	get_text(reader, call->other_name);
	call->wants_tcp = strncmp(call->other_name, "tcp", 3) == 0;
	get_opaque(reader, TEXT_MAX);
	get_opaque(reader, TEXT_MAX);
}

static void get_argument(struct reader *reader, struct call *call, char letter)
{
	switch (letter) {
	case 'h':
	case 'H':
		get_handle(reader, letter == 'h' ? &call->object : &call->other);
		break;
	case 'n':
	case 'N':
		get_text(reader, letter == 'n' ? call->name : call->other_name);
		break;
	case 'o':
		call->offset = get64(reader);
		break;
	case 'v':
		call->verifier = get64(reader);
		break;
	case 'c':
		call->count = get32(reader);
		break;
	case 'a':
		get_change(reader, &call->change);
		break;
	case 'g':
		call->guarded = get_choice(reader, 1);
		if (call->guarded)
			call->guard = get_time(reader);
		break;
	case 'w':
		get_write(reader, call);
		break;
	case 'r':
		call->data = *reader;
		reader->left = 0;
		break;
	case 'k':
		get_create(reader, call);
		break;
	case 'm':
		get_mknod(reader, call);
		break;
	default:
		get_mapping(reader, call);
	}
}

static bool get_credentials(struct reader *reader, struct call *call)
{
	struct identity *sent = &call->sent;
	call->flavor = get32(reader);
	struct reader body = get_opaque(reader, AUTH_BODY_MAX);
	get32(reader);
	get_opaque(reader, AUTH_BODY_MAX);
	*sent = (struct identity){.uid = NOBODY, .gid = NOBODY};
	if (call->flavor != FLAVOR_SYS)
		return call->flavor == FLAVOR_NONE;
	get32(&body);
	get_opaque(&body, MACHINE_NAME_MAX);
	sent->uid = get32(&body);
	sent->gid = get32(&body);
	sent->group_count = get_choice(&body, GROUPS_MAX);
	for (uint32_t i = 0; i < sent->group_count; i++)
		sent->groups[i] = get32(&body);
	return !body.failed && !body.left;
}

static status decode_body(struct reader *reader, struct call *call)
{
	if (!get_credentials(reader, call))
		return STATUS_AUTH_BADCRED;
	if (!(call->peer.programs >> call->program & 1))
		return STATUS_PROG_UNAVAIL;
	if (call->program == RPCBIND ? call->version < 2 || call->version > 4 : call->version != 3)
		return STATUS_PROG_MISMATCH;
	if (!call->procedure)
		return STATUS_PROC_UNAVAIL;
	for (const char *letter = call->procedure->arguments; *letter; letter++)
		get_argument(reader, call, *letter);
	return reader->failed || reader->left ? STATUS_GARBAGE_ARGS : STATUS_OK;
}

bool call_decode(struct call *call)
{
	struct reader reader = {call->record.bytes, call->record.size, false};
	call->xid = get32(&reader);
	get_choice(&reader, 0);
	uint32_t rpc_version = get32(&reader);
	call->program = program_of(get32(&reader));
	call->version = get32(&reader);
	uint32_t number = get32(&reader);
	if (reader.failed)
		return false;
	for (const struct procedure *row = procedures; row->name; row++)
		if (row->program == call->program && row->number == number)
			call->procedure = row;
	call->how_name = "-";
	call->verdict =
		rpc_version == RPC_VERSION ? decode_body(&reader, call) : STATUS_RPC_MISMATCH;
	call->user = call->sent;
	return true;
}

const char *call_subject(const struct call *call)
{
	return *call->name || !call->object.node ? call->name : call->object.node->name;
}
