/* The 22 procedures, through their public functions. */
#include "reply.h"

#include "base/hash.h"
#include "base/macros.h"
#include "nfs3/call.h"

#include <errno.h>
#include <nfsclient/nfs3.h>
#include <string.h>

enum { READ_SIZE = 64 };

/*
 * The successful results of RFC 1813, a letter for each field: w is a word, f attributes and h a
 * handle; F and H are those if present, and B the optional attributes from before a change; t is
 * a link's target, d a READ's count, flag and data, and l and p are the two kinds of listing.
 */
static const char *const layouts[] = {[NFS_GETATTR] = "f",
                                      [NFS_SETATTR] = "BF",
                                      [NFS_LOOKUP] = "hFF",
                                      [NFS_ACCESS] = "Fw",
                                      [NFS_READLINK] = "Ft",
                                      [NFS_READ] = "Fd",
                                      [NFS_WRITE] = "BFwwww",
                                      [NFS_CREATE] = "HFBF",
                                      [NFS_MKDIR] = "HFBF",
                                      [NFS_SYMLINK] = "HFBF",
                                      [NFS_MKNOD] = "HFBF",
                                      [NFS_REMOVE] = "BF",
                                      [NFS_RMDIR] = "BF",
                                      [NFS_RENAME] = "BFBF",
                                      [NFS_LINK] = "FBF",
                                      [NFS_READDIR] = "Fwwl",
                                      [NFS_READDIRPLUS] = "Fwwp",
                                      [NFS_FSSTAT] = "Fwwwwwwwwwwwww",
                                      [NFS_FSINFO] = "Fwwwwwwwwwwww",
                                      [NFS_PATHCONF] = "Fwwwwww",
                                      [NFS_COMMIT] = "BFww"};

/* Some of what a reply says, to compare two readings of it by. */
struct reading {
	bool has_attrs;
	uint64_t fileid;     /* of its first attributes */
	struct input handle; /* its first */
	struct input bytes;  /* the target, or the data */
	uint64_t digest;     /* of the entries' names and cookies */
};

union reply {
	nfsc_nfs3_head head;
	nfsc_nfs3_attrs_reply attrs;
	nfsc_nfs3_change_reply change;
	nfsc_nfs3_lookup_reply lookup;
	nfsc_nfs3_access_reply access;
	nfsc_nfs3_readlink_reply readlink;
	nfsc_nfs3_read_reply read;
	nfsc_nfs3_write_reply write;
	nfsc_nfs3_create_reply create;
	nfsc_nfs3_rename_reply rename;
	nfsc_nfs3_link_reply link;
	nfsc_nfs3_readdir_reply readdir;
	nfsc_nfs3_fsstat_reply fsstat;
	nfsc_nfs3_fsinfo_reply fsinfo;
	nfsc_nfs3_pathconf_reply pathconf;
};

struct answer {
	union reply reply;
	uint8_t data[READ_SIZE];
	uint64_t digest;
	nfsc_error error;
};

static void digest_entry(uint64_t *digest, struct input name, uint64_t cookie)
{
	*digest = hash_bytes(*digest + cookie, name.bytes, name.size);
}

static uint64_t take_fileid(struct input *results)
{
	struct input attrs = take_bytes(results, 84);

	take_bytes(&attrs, 52);
	return take_number(&attrs, 8);
}

static bool take_entries(struct input *results, bool plus, struct reading *reading)
{
	uint32_t follows;

	while ((follows = take_word(results)) == 1) {
		struct input name;

		take_number(results, 8);
		name = take_opaque(results, XDR_NAME_MAX);
		if (name.size == 0 || memchr(name.bytes, '/', name.size) ||
		    memchr(name.bytes, '\0', name.size))
			return false;
		digest_entry(&reading->digest, name, take_number(results, 8));
		if (plus && take_word(results))
			take_fileid(results);
		if (plus && take_word(results))
			take_opaque(results, XDR_HANDLE3_MAX);
	}
	take_word(results);
	return follows == 0;
}

/* The data's padding may be missing: it ends the reply, and says nothing. */
static bool take_data(struct input *results, struct reading *reading)
{
	uint32_t count = take_word(results);

	take_word(results);
	if (take_word(results) != count || count > READ_SIZE)
		return false;
	reading->bytes = take_bytes(results, count);
	return true;
}

static bool take_field(struct input *results, char field, struct reading *reading)
{
	bool present = !strchr("FHB", field) || take_word(results);

	if (field == 'f' || field == 'F') {
		uint64_t fileid = present ? take_fileid(results) : 0;

		reading->fileid = reading->has_attrs ? reading->fileid : fileid;
		reading->has_attrs = true;
	} else if (present && (field == 'h' || field == 'H')) {
		reading->handle = take_opaque(results, XDR_HANDLE3_MAX);
	} else if (present && (field == 'B' || field == 'w')) {
		take_bytes(results, field == 'B' ? 24 : 4);
	} else if (field == 't') {
		reading->bytes = take_opaque(results, XDR_PATH_MAX);
		return !memchr(reading->bytes.bytes, '\0', reading->bytes.size);
	} else if (present) {
		return field == 'd' ? take_data(results, reading)
		                    : take_entries(results, field == 'p', reading);
	}
	return true;
}

static void require_sane(const nfsc_attrs *attrs)
{
	const nfsc_time times[] = {attrs->atime, attrs->mtime, attrs->ctime};

	REQUIRE(attrs->type <= NFSC_TYPE_FIFO && attrs->mode <= 07777 && attrs->size <= INT64_MAX);
	for (size_t i = 0; i < COUNT_OF(times); i++)
		REQUIRE(times[i].seconds >= 0 && times[i].nanoseconds < 1000000000);
}

static int note_entry(void *digest, const nfsc_nfs3_entry *entry)
{
	REQUIRE(entry->name[0] && !strchr(entry->name, '/'));
	REQUIRE(entry->handle.size <= XDR_HANDLE3_MAX);
	require_sane(&entry->attrs);
	digest_entry(digest,
	             (struct input){(const uint8_t *)entry->name, strlen(entry->name), false},
	             entry->cookie);
	return 0;
}

static const nfsc_handle file = {1, {1}};

static int call_to_change(nfsc *client, uint32_t procedure, union reply *reply, nfsc_error *error)
{
	switch (procedure) {
	case NFS_SETATTR:
		return nfsc_nfs3_setattr(client, &file, 0, &(nfsc_change){0}, &reply->change,
		                         error);
	case NFS_WRITE:
		return nfsc_nfs3_write(client, &file, 0, "data", 4, 0, 0, &reply->write, error);
	case NFS_CREATE:
		return nfsc_nfs3_create(client, &file, "a", 0, 0, NULL, 0, &reply->create, error);
	case NFS_MKDIR:
		return nfsc_nfs3_mkdir(client, &file, "a", 0, NULL, &reply->create, error);
	case NFS_SYMLINK:
		return nfsc_nfs3_symlink(client, &file, "a", 0, "b", NULL, &reply->create, error);
	case NFS_MKNOD:
		return nfsc_nfs3_mknod(client, &file, "a", 0, NFSC_TYPE_FIFO, 0, 0, NULL,
		                       &reply->create, error);
	case NFS_REMOVE:
		return nfsc_nfs3_remove(client, &file, "a", 0, &reply->change, error);
	case NFS_RMDIR:
		return nfsc_nfs3_rmdir(client, &file, "a", 0, &reply->change, error);
	case NFS_RENAME:
		return nfsc_nfs3_rename(client, &file, "a", &file, "b", 0, &reply->rename, error);
	case NFS_LINK:
		return nfsc_nfs3_link(client, &file, &file, "a", 0, &reply->link, error);
	default:
		return nfsc_nfs3_commit(client, &file, 0, 0, 0, &reply->write, error);
	}
}

static int call(nfsc *client, uint32_t procedure, struct answer *answer)
{
	const nfsc_nfs3_page page = {.maxcount = 4096};
	union reply *reply = &answer->reply;
	nfsc_error *error = &answer->error;

	switch (procedure) {
	case NFS_NULL:
		return nfsc_nfs3_null(client, 0, &reply->head, error);
	case NFS_GETATTR:
		return nfsc_nfs3_getattr(client, &file, 0, &reply->attrs, error);
	case NFS_LOOKUP:
		return nfsc_nfs3_lookup(client, &file, "a", 0, &reply->lookup, error);
	case NFS_ACCESS:
		return nfsc_nfs3_access(client, &file, 0, NFSC_MAY_READ, &reply->access, error);
	case NFS_READLINK:
		return nfsc_nfs3_readlink(client, &file, 0, &reply->readlink, error);
	case NFS_READ:
		return nfsc_nfs3_read(client, &file, 0, answer->data, READ_SIZE, 0, &reply->read,
		                      error);
	case NFS_READDIR:
	case NFS_READDIRPLUS:
		return (procedure == NFS_READDIR ? nfsc_nfs3_readdir : nfsc_nfs3_readdirplus)(
			client, &file, 0, &page, note_entry, &answer->digest, &reply->readdir,
			error);
	case NFS_FSSTAT:
		return nfsc_nfs3_fsstat(client, &file, 0, &reply->fsstat, error);
	case NFS_FSINFO:
		return nfsc_nfs3_fsinfo(client, &file, 0, &reply->fsinfo, error);
	case NFS_PATHCONF:
		return nfsc_nfs3_pathconf(client, &file, 0, &reply->pathconf, error);
	default:
		return call_to_change(client, procedure, reply, error);
	}
}

static void require_bytes(struct input expected, const void *bytes, size_t size)
{
	REQUIRE(size == expected.size && (size == 0 || memcmp(expected.bytes, bytes, size) == 0));
}

static void require_reading(uint32_t procedure, const struct answer *answer,
                            const struct reading *reading)
{
	const union reply *reply = &answer->reply;
	const char *layout = layouts[procedure];
	const nfsc_attrs *attrs = layout[0] == 'B' ? &reply->change.wcc.after : &reply->attrs.attrs;
	const nfsc_handle *handle =
		layout[0] == 'h' ? &reply->lookup.handle : &reply->create.handle;

	require_sane(attrs);
	REQUIRE(attrs->fileid == reading->fileid && answer->digest == reading->digest);
	if (layout[0] == 'h' || layout[0] == 'H')
		require_bytes(reading->handle, handle->bytes, handle->size);
	if (procedure == NFS_READLINK)
		require_bytes(reading->bytes, reply->readlink.target,
		              strlen(reply->readlink.target));
	if (procedure == NFS_READ)
		require_bytes(reading->bytes, answer->data, reply->read.count);
}

static void require_answer(uint32_t procedure, struct input results, int result,
                           const struct answer *answer)
{
	uint32_t status = take_word(&results);
	struct reading reading = {0};
	bool is_sound = true;

	if (status != NFS3_OK) {
		REQUIRE(result < 0 && answer->reply.head.answered);
		REQUIRE(answer->reply.head.status == status && answer->error.status == status);
		return;
	}
	for (const char *field = layouts[procedure]; *field && is_sound; field++)
		is_sound = take_field(&results, *field, &reading);
	REQUIRE(result == (is_sound && !results.ran_out ? 0 : -EPROTO));
	if (result == 0)
		require_reading(procedure, answer, &reading);
}

void try_procedure(uint32_t procedure, bool accepted, struct input results)
{
	static nfsc *client;
	struct answer answer = {0};
	int result;

	if (!client)
		REQUIRE((client = nfsc_new("nfs://127.0.0.1/?resvport=no&sec=sys", NULL, NULL)));
	if ((result = call(client, procedure, &answer)) != 0)
		require_error(result, &answer.error);
	if (!accepted)
		REQUIRE(result < 0 && !answer.reply.head.answered);
	else if (procedure == NFS_NULL)
		REQUIRE(result == 0);
	else
		require_answer(procedure, results, result, &answer);
}
