/* The 22 procedures and their usual errors, on any server. */
#include "api.h"

#include <nfsclient/nfs3.h>

enum { NOENT = 2, EXIST = 17, STALE = 70, NOT_SYNC = 10002 };

static nfsc *client;
static nfsc_handle root, file, directory, symbolic;
static const nfsc_change private = {NFSC_SET_MODE, .mode = 0700};

static void begin(void)
{
	client = client_with("uid=0&gid=0");
	make_tree(client, "file directory/ link>file");
	root = handle_of(client, "");
	file = handle_of(client, "file");
	directory = handle_of(client, "directory");
	symbolic = handle_of(client, "link");
}

static nfsc *stranger(void)
{
	return view_with(client, "uid=4242,gid=4242");
}

static void assert_refusal(nfsc_nfs3_head head, uint32_t status)
{
	ck_assert(head.answered && !head.replayed);
	ck_assert_uint_eq(head.status, status);
	ck_assert_uint_eq(why.status, status);
	ck_assert_int_eq(why.protocol, NFSC_PROTOCOL_NFS3);
}

/* A server may leave out either half, but what it gives must be about the right file. */
static void assert_wcc(const nfsc_nfs3_wcc *wcc, const char *path)
{
	ck_assert_uint_eq(wcc->after.fileid, attrs_of(client, path).fileid);
	ck_assert(!wcc->has_before || (wcc->ctime_before.seconds > 0 &&
	                               wcc->ctime_before.seconds <= wcc->after.ctime.seconds));
}

START_TEST(null_and_getattr)
{
	nfsc_nfs3_attrs_reply reply;
	begin();
	OK(nfsc_nfs3_null(client, 0, &reply.head, &why));
	ck_assert(reply.head.answered && !reply.head.replayed);
	OK(nfsc_nfs3_getattr(client, &file, 0, &reply, &why));
	ck_assert(reply.attrs.type == NFSC_TYPE_FILE && reply.attrs.nlink == 1);
	ck_assert(reply.attrs.mode == 0644 && reply.attrs.size == 4);
	OK(nfsc_rmdir(client, NULL, "directory", 0, &why));
	FAILS(nfsc_nfs3_getattr(client, &directory, 0, &reply, &why), ESTALE);
	assert_refusal(reply.head, STALE);
}

START_TEST(setattr_and_its_guard)
{
	nfsc_change change = {NFSC_SET_SIZE | NFSC_SET_IF_CTIME, .size = 2, .if_ctime = {1, 0}};
	nfsc_nfs3_change_reply reply;
	begin();
	FAILS(nfsc_nfs3_setattr(client, &file, 0, &change, &reply, &why), EAGAIN);
	assert_refusal(reply.head, NOT_SYNC);
	change.if_ctime = attrs_of(client, "file").ctime;
	OK(nfsc_nfs3_setattr(client, &file, 0, &change, &reply, &why));
	assert_wcc(&reply.wcc, "file");
	ck_assert(reply.wcc.has_before && reply.wcc.size_before == 4 && reply.wcc.after.size == 2);
	FAILS(nfsc_nfs3_setattr(stranger(), &file, 0, &private, &reply, &why), EPERM);
}

START_TEST(lookup)
{
	nfsc_nfs3_lookup_reply reply;
	begin();
	OK(nfsc_nfs3_lookup(client, &root, "file", 0, &reply, &why));
	ck_assert_uint_eq(reply.handle.size, file.size);
	ck_assert_mem_eq(reply.handle.bytes, file.bytes, file.size);
	ck_assert(reply.attrs.size == 4 && reply.dir_attrs.type == NFSC_TYPE_DIRECTORY);
	FAILS(nfsc_nfs3_lookup(client, &root, "absent", 0, &reply, &why), ENOENT);
	assert_refusal(reply.head, NOENT);
	if (strcmp(fixture_server(), "test") != 0) /* which describes nothing in a refusal */
		ck_assert_uint_eq(reply.dir_attrs.type, NFSC_TYPE_DIRECTORY);
	FAILS(nfsc_nfs3_lookup(client, &file, "below", 0, &reply, &why), ENOTDIR);
	set_mode(client, "directory", 0700);
	FAILS(nfsc_nfs3_lookup(stranger(), &directory, "name", 0, &reply, &why), EACCES);
}

START_TEST(access_and_readlink)
{
	const uint32_t rights = NFSC_MAY_READ | NFSC_MAY_MODIFY;
	nfsc_nfs3_readlink_reply link;
	nfsc_nfs3_access_reply reply;
	begin();
	OK(nfsc_nfs3_access(client, &file, 0, rights, &reply, &why));
	ck_assert_uint_eq(reply.rights, rights);
	OK(nfsc_nfs3_access(stranger(), &file, 0, rights, &reply, &why));
	ck_assert(reply.rights == NFSC_MAY_READ && reply.attrs.size == 4);
	OK(nfsc_nfs3_readlink(client, &symbolic, 0, &link, &why));
	ck_assert_str_eq(link.target, "file");
	FAILS(nfsc_nfs3_readlink(client, &file, 0, &link, &why), EINVAL);
}

START_TEST(reading)
{
	nfsc_nfs3_read_reply reply;
	char bytes[8];
	begin();
	OK(nfsc_nfs3_read(client, &file, 0, bytes, 2, 0, &reply, &why));
	ck_assert(reply.count == 2 && !reply.eof);
	OK(nfsc_nfs3_read(client, &file, 0, bytes + 2, 6, 2, &reply, &why));
	ck_assert(reply.count == 2 && reply.eof);
	ck_assert_mem_eq(bytes, "file", 4);
	OK(nfsc_nfs3_read(client, &file, 0, bytes, 8, UINT64_C(1) << 33, &reply, &why));
	ck_assert(reply.count == 0 && reply.eof);
	FAILS(nfsc_nfs3_read(client, &directory, 0, bytes, 8, 0, &reply, &why), EISDIR);
	set_mode(client, "file", 0600);
	FAILS(nfsc_nfs3_read(stranger(), &file, 0, bytes, 8, 0, &reply, &why), EACCES);
}

START_TEST(writing_and_commit)
{
	nfsc_nfs3_write_reply reply, commit;
	begin();
	for (uint32_t level = NFSC_NFS3_UNSTABLE; level <= NFSC_NFS3_FILE_SYNC; level++) {
		OK(nfsc_nfs3_write(client, &file, 0, &"abc"[level], 1, 4 + level, level, &reply,
		                   &why));
		ck_assert(reply.count == 1 && reply.stability >= level);
		ck_assert_uint_eq(reply.wcc.after.size, 5 + level);
	}
	OK(nfsc_nfs3_commit(client, &file, 0, 0, 0, &commit, &why));
	ck_assert_uint_eq(commit.verifier, reply.verifier);
	fixture_assert_holds("file", "fileabc", 7);
	FAILS(nfsc_nfs3_write(client, &directory, 0, "x", 1, 0, 0, &reply, &why), EISDIR);
	FAILS(nfsc_nfs3_write(stranger(), &file, 0, "x", 1, 0, 0, &reply, &why), EACCES);
}

START_TEST(create_in_three_modes)
{
	const nfsc_change emptied = {.set = NFSC_SET_SIZE};
	nfsc_nfs3_create_reply reply;
	begin();
	OK(nfsc_nfs3_create(client, &root, "new", 0, NFSC_NFS3_GUARDED, &private, 0, &reply, &why));
	ck_assert(reply.handle.size > 0 && reply.attrs.mode == 0700);
	assert_wcc(&reply.dir_wcc, "");
	FAILS(nfsc_nfs3_create(client, &root, "new", 0, NFSC_NFS3_GUARDED, NULL, 0, &reply, &why),
	      EEXIST);
	assert_refusal(reply.head, EXIST);
	OK(nfsc_nfs3_create(client, &root, "file", 0, NFSC_NFS3_UNCHECKED, &emptied, 0, &reply,
	                    &why));
	ck_assert_uint_eq(attrs_of(client, "file").size, 0);
	for (int i = 0; i < 2; i++)
		OK(nfsc_nfs3_create(client, &root, "lock", 0, NFSC_NFS3_EXCLUSIVE, NULL,
		                    0x0102030405060708, &reply, &why));
	FAILS(nfsc_nfs3_create(client, &root, "lock", 0, NFSC_NFS3_EXCLUSIVE, NULL, 9, &reply,
	                       &why),
	      EEXIST);
	FAILS(nfsc_nfs3_create(stranger(), &directory, "new", 0, NFSC_NFS3_GUARDED, &private, 0,
	                       &reply, &why),
	      EACCES);
}

START_TEST(mkdir_symlink_and_mknod)
{
	nfsc_nfs3_create_reply reply;
	begin();
	OK(nfsc_nfs3_mkdir(client, &root, "d", 0, &private, &reply, &why));
	ck_assert(reply.attrs.type == NFSC_TYPE_DIRECTORY && reply.attrs.mode == 0700);
	assert_wcc(&reply.dir_wcc, "");
	FAILS(nfsc_nfs3_mkdir(client, &root, "d", 0, &private, &reply, &why), EEXIST);
	FAILS(nfsc_nfs3_mkdir(client, &file, "d", 0, &private, &reply, &why), ENOTDIR);
	OK(nfsc_nfs3_symlink(client, &root, "l", 0, "../a b", NULL, &reply, &why));
	ck_assert_uint_eq(reply.attrs.type, NFSC_TYPE_SYMLINK);
	GIVES_TEXT(nfsc_readlink(client, NULL, "l", 0, &why), "../a b");
	FAILS(nfsc_nfs3_symlink(client, &root, "l", 0, "other", NULL, &reply, &why), EEXIST);
	OK(nfsc_nfs3_mknod(client, &root, "p", 0, NFSC_TYPE_FIFO, 0, 0, &private, &reply, &why));
	ck_assert(reply.attrs.type == NFSC_TYPE_FIFO && reply.attrs.mode == 0700);
	FAILS(nfsc_nfs3_mknod(client, &root, "p", 0, NFSC_TYPE_SOCKET, 0, 0, &private, &reply,
	                      &why),
	      EEXIST);
}

START_TEST(remove_and_rmdir)
{
	nfsc_nfs3_change_reply reply;
	begin();
	make_tree(client, "directory/inner");
	FAILS(nfsc_nfs3_rmdir(client, &root, "directory", 0, &reply, &why), ENOTEMPTY);
	FAILS(nfsc_nfs3_rmdir(client, &root, "file", 0, &reply, &why), ENOTDIR);
	FAILS(nfsc_nfs3_remove(client, &root, "directory", 0, &reply, &why), EISDIR);
	FAILS(nfsc_nfs3_remove(stranger(), &directory, "inner", 0, &reply, &why), EACCES);
	OK(nfsc_nfs3_remove(client, &directory, "inner", 0, &reply, &why));
	assert_wcc(&reply.wcc, "directory");
	FAILS(nfsc_nfs3_remove(client, &directory, "inner", 0, &reply, &why), ENOENT);
	OK(nfsc_nfs3_rmdir(client, &root, "directory", 0, &reply, &why));
	assert_wcc(&reply.wcc, "");
	FAILS(nfsc_nfs3_rmdir(client, &root, "directory", 0, &reply, &why), ENOENT);
}

START_TEST(rename_and_link)
{
	nfsc_nfs3_rename_reply moved;
	nfsc_nfs3_link_reply linked;
	begin();
	OK(nfsc_nfs3_link(client, &file, &directory, "twin", 0, &linked, &why));
	ck_assert_uint_eq(linked.attrs.nlink, 2);
	assert_wcc(&linked.dir_wcc, "directory");
	FAILS(nfsc_nfs3_link(client, &file, &directory, "twin", 0, &linked, &why), EEXIST);
	OK(nfsc_nfs3_rename(client, &directory, "twin", &root, "moved", 0, &moved, &why));
	assert_wcc(&moved.dir_wcc, "directory");
	assert_wcc(&moved.new_dir_wcc, "");
	fixture_assert_holds("moved", "file", 4);
	FAILS(nfsc_nfs3_rename(client, &directory, "twin", &root, "x", 0, &moved, &why), ENOENT);
	FAILS(nfsc_nfs3_rename(client, &root, "directory", &directory, "x", 0, &moved, &why),
	      EINVAL);
}

struct tally {
	nfsc_nfs3_page page;
	uint64_t seen; /* a bit for each name */
	int described;
};

static int tally_entry(void *context, const nfsc_nfs3_entry *entry)
{
	struct tally *tally = context;
	tally->page.cookie = entry->cookie;
	if (entry->name[0] == '.')
		return 0;
	tally->seen ^= UINT64_C(1) << strtoul(entry->name, NULL, 10);
	tally->described += entry->handle.size > 0 && entry->attrs.fileid == entry->fileid;
	return 0;
}

static int refuse_entry(void *context, const nfsc_nfs3_entry *entry)
{
	(void)context, (void)entry;
	return -EDOM;
}

START_TEST(both_listings_come_in_pages)
{
	nfsc_nfs3_readdir_reply reply;
	char name[128];
	begin();
	for (int i = 0; i < 64; i++) {
		snprintf(name, sizeof name, "directory/%0100d", i);
		fixture_mkdir(name);
	}
	for (int plus = 0, pages = 0; plus < 2; plus++, pages = 0) {
		__typeof__(nfsc_nfs3_readdir) *list =
			plus ? nfsc_nfs3_readdirplus : nfsc_nfs3_readdir;
		struct tally tally = {.page = {.dircount = 4096, .maxcount = 4096}};
		FAILS(list(client, &file, 0, &tally.page, tally_entry, &tally, &reply, &why),
		      ENOTDIR);
		FAILS(list(client, &directory, 0, &tally.page, refuse_entry, NULL, &reply, &why),
		      EDOM);
		for (reply.eof = 0; !reply.eof; pages++) {
			OK(list(client, &directory, 0, &tally.page, tally_entry, &tally, &reply,
			        &why));
			tally.page.verifier = reply.verifier;
		}
		ck_assert(pages > 1 && tally.seen == UINT64_MAX);
		ck_assert_int_eq(tally.described, plus ? 64 : 0);
	}
}

START_TEST(fsstat_fsinfo_and_pathconf)
{
	nfsc_nfs3_pathconf_reply rules;
	nfsc_nfs3_fsstat_reply usage;
	nfsc_nfs3_fsinfo_reply info;
	begin();
	OK(nfsc_nfs3_fsstat(client, &root, 0, &usage, &why));
	ck_assert(usage.space.total_bytes > usage.space.free_bytes && usage.space.free_bytes > 0);
	OK(nfsc_nfs3_fsinfo(client, &root, 0, &info, &why));
	ck_assert(info.limits.read_max >= 4096 && (info.limits.properties & NFSC_FS_SYMLINK));
	OK(nfsc_nfs3_pathconf(client, &root, 0, &rules, &why));
	ck_assert(rules.pathconf.name_max >= 255 && rules.pathconf.case_preserving);
}

START_TEST(a_removed_file_is_stale)
{
	nfsc_nfs3_readlink_reply link;
	nfsc_nfs3_pathconf_reply rules;
	nfsc_nfs3_access_reply rights;
	nfsc_nfs3_fsstat_reply usage;
	nfsc_nfs3_fsinfo_reply info;
	nfsc_nfs3_write_reply commit;
	begin();
	OK(nfsc_rmdir(client, NULL, "directory", 0, &why));
	FAILS(nfsc_nfs3_access(client, &directory, 0, NFSC_MAY_READ, &rights, &why), ESTALE);
	FAILS(nfsc_nfs3_readlink(client, &directory, 0, &link, &why), ESTALE);
	FAILS(nfsc_nfs3_fsstat(client, &directory, 0, &usage, &why), ESTALE);
	FAILS(nfsc_nfs3_fsinfo(client, &directory, 0, &info, &why), ESTALE);
	FAILS(nfsc_nfs3_pathconf(client, &directory, 0, &rules, &why), ESTALE);
	FAILS(nfsc_nfs3_commit(client, &directory, 0, 0, 0, &commit, &why), ESTALE);
}

static void assert_refuses_changes(nfsc *reader)
{
	nfsc_handle top = handle_of(reader, ""), one = handle_of(reader, "file");
	nfsc_nfs3_create_reply made;
	nfsc_nfs3_change_reply changed;
	nfsc_nfs3_rename_reply moved;
	nfsc_nfs3_write_reply written;
	nfsc_nfs3_link_reply linked;
	FAILS(nfsc_nfs3_setattr(reader, &one, 0, &private, &changed, &why), EROFS);
	FAILS(nfsc_nfs3_write(reader, &one, 0, "x", 1, 0, 0, &written, &why), EROFS);
	FAILS(nfsc_nfs3_create(reader, &top, "n", 0, 0, &private, 0, &made, &why), EROFS);
	FAILS(nfsc_nfs3_mkdir(reader, &top, "n", 0, &private, &made, &why), EROFS);
	FAILS(nfsc_nfs3_symlink(reader, &top, "n", 0, "t", NULL, &made, &why), EROFS);
	FAILS(nfsc_nfs3_mknod(reader, &top, "n", 0, NFSC_TYPE_FIFO, 0, 0, NULL, &made, &why),
	      EROFS);
	FAILS(nfsc_nfs3_remove(reader, &top, "file", 0, &changed, &why), EROFS);
	FAILS(nfsc_nfs3_rmdir(reader, &top, "directory", 0, &changed, &why), EROFS);
	FAILS(nfsc_nfs3_rename(reader, &top, "file", &top, "n", 0, &moved, &why), EROFS);
	FAILS(nfsc_nfs3_link(reader, &one, &top, "n", 0, &linked, &why), EROFS);
	ck_assert_int_eq(why.kind, NFSC_KIND_DENIED);
}

START_TEST(read_only_exports_and_clients)
{
	begin();
	assert_refuses_changes(client_of(fixture_readonly_url()));
	assert_refuses_changes(client_with("readonly"));
}

int main(void)
{
	return FIXTURE_RUN(null_and_getattr, setattr_and_its_guard, lookup, access_and_readlink,
	                   reading, writing_and_commit, create_in_three_modes,
	                   mkdir_symlink_and_mknod, remove_and_rmdir, rename_and_link,
	                   both_listings_come_in_pages, fsstat_fsinfo_and_pathconf,
	                   a_removed_file_is_stale, read_only_exports_and_clients);
}
