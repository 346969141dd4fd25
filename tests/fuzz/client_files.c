/* The export /export, in memory: file, link (to file), sub/deep, and new once it is created. */
#include "client.h"

#include "base/macros.h"
#include "nfs3/call.h"

#include <string.h>

/* Each is also a handle, a fileid, and the cookie after that entry. */
enum { ROOT = 1, PLAIN, LINK, SUB, DEEP, NEW, NODES };

static const struct {
	const char *name;
	uint32_t directory, type;
} nodes[NODES] = {[ROOT] = {"", 0, NF3DIR},        [PLAIN] = {"file", ROOT, NF3REG},
                  [LINK] = {"link", ROOT, NF3LNK}, [SUB] = {"sub", ROOT, NF3DIR},
                  [DEEP] = {"deep", SUB, NF3REG},  [NEW] = {"new", ROOT, NF3REG}};

struct exchange {
	struct files *files;
	struct input arguments;
	uint32_t node;
	size_t most;
	struct message *reply;
};

void message_add_word(struct message *message, uint32_t word)
{
	REQUIRE(message->size + 4 <= sizeof message->bytes);
	for (int shift = 24; shift >= 0; shift -= 8)
		message->bytes[message->size++] = (uint8_t)(word >> shift);
}

static void add_words(struct exchange *x, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		message_add_word(x->reply, words[i]);
}

#define ADD(x, ...) add_words(x, (uint32_t[]){__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__})))

/* Returns the room for opaque data. */
static uint8_t *add_opaque(struct exchange *x, size_t size)
{
	ADD(x, (uint32_t)size);
	for (size_t i = 0; i < size; i += 4)
		ADD(x, 0);
	return x->reply->bytes + x->reply->size - (size + -size % 4);
}

static void add_text(struct exchange *x, const char *text)
{
	memcpy(add_opaque(x, strlen(text)), text, strlen(text));
}

static uint32_t size_of(const struct exchange *x, uint32_t node)
{
	return node == NEW ? (uint32_t)x->files->cached.size : FILE_SIZE;
}

static void add_attrs(struct exchange *x, uint32_t node)
{
	ADD(x, nodes[node].type, 0777, 1, 0, 0, 0, size_of(x, node), 0, 0, 0, 0, 0, 1, 0, node);
	ADD(x, 1, 0, 2, 0, 3, 0);
}

static void add_optional_attrs(struct exchange *x, uint32_t node)
{
	ADD(x, true);
	add_attrs(x, node);
}

static void add_success(struct exchange *x)
{
	ADD(x, NFS3_OK);
	add_optional_attrs(x, x->node);
}

static void add_change(struct exchange *x)
{
	ADD(x, NFS3_OK, false);
	add_optional_attrs(x, x->node);
}

static bool is_in(const struct exchange *x, uint32_t node)
{
	return nodes[node].directory == x->node && (node != NEW || x->files->cached.exists);
}

static void look_up(struct exchange *x)
{
	struct input name = take_opaque(&x->arguments, XDR_NAME_MAX);

	for (uint32_t node = ROOT; node < NODES; node++) {
		if (is_in(x, node) && strlen(nodes[node].name) == name.size &&
		    memcmp(nodes[node].name, name.bytes, name.size) == 0) {
			ADD(x, NFS3_OK, 4, node);
			add_optional_attrs(x, node);
			add_optional_attrs(x, x->node);
			return;
		}
	}
	ADD(x, NFS3ERR_NOENT, false);
}

static void list(struct exchange *x, bool plus)
{
	uint64_t cookie = take_number(&x->arguments, 8);
	uint32_t node = (uint32_t)LESSER(cookie, NODES - 1) + 1;

	add_success(x);
	ADD(x, 0, 0);
	for (size_t count = 0; node < NODES && count < x->most; node++) {
		if (!is_in(x, node))
			continue;
		count++;
		ADD(x, true, 0, node);
		add_text(x, nodes[node].name);
		ADD(x, 0, node);
		if (plus) {
			add_optional_attrs(x, node);
			ADD(x, true, 4, node);
		}
	}
	ADD(x, false, node == NODES);
}

/* Cuts a transfer down to what lies within a file, and returns its offset. */
static size_t take_range(struct exchange *x, size_t *count)
{
	uint64_t offset = take_number(&x->arguments, 8);
	size_t asked = take_word(&x->arguments);

	offset = LESSER(offset, FILE_SIZE);
	*count = LESSER(LESSER(asked, x->most), FILE_SIZE - (size_t)offset);
	return (size_t)offset;
}

static void read_file(struct exchange *x)
{
	size_t count, offset = take_range(x, &count);
	uint8_t *data;

	add_success(x);
	ADD(x, (uint32_t)count, offset + count == FILE_SIZE);
	data = add_opaque(x, count);
	for (size_t i = 0; i < count; i++)
		data[i] = file_byte(offset + i);
}

static void store(struct upload *upload, size_t offset, const uint8_t *data, size_t count)
{
	memcpy(upload->bytes + offset, data, count);
	upload->size = GREATER(upload->size, offset + count);
}

static void write_file(struct exchange *x)
{
	size_t count, offset = take_range(x, &count);
	uint32_t stability = take_word(&x->arguments);
	struct input data = take_opaque(&x->arguments, FILE_SIZE);

	REQUIRE(!x->arguments.ran_out && data.size >= count);
	store(&x->files->cached, offset, data.bytes, count);
	if (stability != 0)
		store(&x->files->stable, offset, data.bytes, count);
	add_change(x);
	ADD(x, (uint32_t)count, stability, 0, x->files->restarts);
}

static void answer_change(struct exchange *x, uint32_t call)
{
	if (call == NFS_WRITE) {
		write_file(x);
	} else if (call == NFS_CREATE) {
		x->files->cached.exists = x->files->stable.exists = true;
		ADD(x, NFS3_OK, true, 4, NEW);
		add_optional_attrs(x, NEW);
		ADD(x, false, false);
	} else if (call == NFS_SETATTR) {
		add_change(x);
	} else if (call == NFS_COMMIT) {
		x->files->stable = x->files->cached;
		add_change(x);
		ADD(x, 0, x->files->restarts);
	} else {
		ADD(x, NFS3ERR_NOTSUPP);
	}
}

static void answer_nfs(struct exchange *x, uint32_t call)
{
	if (call == NFS_GETATTR) {
		ADD(x, NFS3_OK);
		add_attrs(x, x->node);
	} else if (call == NFS_LOOKUP) {
		look_up(x);
	} else if (call == NFS_ACCESS) {
		add_success(x);
		ADD(x, take_word(&x->arguments));
	} else if (call == NFS_READLINK) {
		add_success(x);
		add_text(x, nodes[PLAIN].name);
	} else if (call == NFS_READ) {
		read_file(x);
	} else if (call == NFS_READDIR || call == NFS_READDIRPLUS) {
		list(x, call == NFS_READDIRPLUS);
	} else if (call == NFS_FSINFO) {
		add_success(x);
		ADD(x, 4096, 4096, 512, 4096, 4096, 512, 4096, 1, 0, 0, 1, 0x1b);
	} else {
		answer_change(x, call);
	}
}

void files_answer(struct files *files, uint32_t call, struct input arguments, size_t most,
                  struct message *reply)
{
	struct input handle = take_opaque(&arguments, XDR_PATH_MAX);
	struct exchange x = {files, arguments, take_word(&handle), most, reply};

	if (call == CALL_EXPORT) {
		ADD(&x, true);
		add_text(&x, "/export");
		ADD(&x, true);
		add_text(&x, "*");
		ADD(&x, false, false);
	} else if (call == CALL_MNT) {
		ADD(&x, NFS3_OK, 4, ROOT, 1, AUTH_SYS);
	} else if (call != NFS_NULL && (x.node < ROOT || x.node >= NODES)) {
		ADD(&x, NFS3ERR_STALE);
	} else if (call != NFS_NULL) {
		answer_nfs(&x, call);
	}
}

void files_restart(struct files *files)
{
	files->cached = files->stable;
	files->restarts++;
}
