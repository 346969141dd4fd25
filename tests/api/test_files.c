/* Opening, reading and writing, on any server. */
#include "api.h"

#include <time.h>

enum { CREATING = NFSC_WRITE | NFSC_CREATE };

START_TEST(open_names_what_is_wrong)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "file directory/ link>file broken>absent");
	OK(nfsc_mknod(client, NULL, "fifo", 0, &(nfsc_attrs){NFSC_TYPE_FIFO, .mode = 0644}, &why));
	FAILS(nfsc_open(client, NULL, "absent", NFSC_READ, 0, &why), ENOENT);
	ck_assert_int_eq(why.kind, NFSC_KIND_NOT_FOUND);
	ck_assert_int_eq(why.protocol, nfsc_get_version(client, NULL) == 3 ? NFSC_PROTOCOL_NFS3
	                                                                   : NFSC_PROTOCOL_NFS4);
	ck_assert_str_eq(why.message, "cannot open: No such file or directory");
	FAILS(nfsc_open(client, NULL, "broken", NFSC_READ, 0, &why), ENOENT);
	FAILS(nfsc_open(client, NULL, "directory", NFSC_READ, 0, &why), EISDIR);
	FAILS(nfsc_open(client, NULL, "directory", CREATING, 0644, &why), EISDIR);
	FAILS(nfsc_open(client, NULL, "new/", CREATING, 0644, &why), EISDIR);
	FAILS(nfsc_open(client, NULL, "file/", NFSC_READ, 0, &why), ENOTDIR);
	FAILS(nfsc_open(client, NULL, "absent/new", CREATING, 0644, &why), ENOENT);
	FAILS(nfsc_open(client, NULL, "link", NFSC_READ | NFSC_NOFOLLOW, 0, &why), ELOOP);
	FAILS(nfsc_open(client, NULL, "fifo", NFSC_READ, 0, &why), ENXIO);
	nfsc *reader = client_of(fixture_readonly_url());
	FAILS(nfsc_open(reader, NULL, "new", CREATING, 0644, &why), EROFS);
	FAILS(nfsc_open(client_with("readonly"), NULL, "file", NFSC_WRITE, 0, &why), EROFS);
}

START_TEST(open_obeys_modes_even_for_the_owner)
{
	nfsc *owner = client_with("uid=4242&gid=4242"), *other = client_with("uid=4243&gid=4243");
	nfsc_file *file = MUST(nfsc_open(owner, NULL, "file", CREATING, 0400, &why));
	GIVES(nfsc_write(file, "made", 4, &why), 4);
	OK(nfsc_close(file, &why));
	FAILS(nfsc_open(owner, NULL, "file", NFSC_WRITE | NFSC_TRUNCATE, 0, &why), EACCES);
	FAILS(nfsc_open(other, NULL, "file", NFSC_READ, 0, &why), EACCES);
	ck_assert_int_eq(why.kind, NFSC_KIND_DENIED);
	HOLDS(why.hint, "4243");
	FAILS(nfsc_open(other, NULL, "file", NFSC_READ | NFSC_SEQUENTIAL, 0, &why), EACCES);
	fixture_assert_holds("file", "made", 4);
}

START_TEST(each_way_to_create_sets_mode_and_times)
{
	const uint32_t ways[] = {0, NFSC_EXCLUSIVE, NFSC_UNIQUE};
	nfsc *client = client_with(NULL);
	make_tree(client, "broken>target");
	for (size_t i = 0; i < COUNT_OF(ways); i++) {
		nfsc_file *file =
			MUST(nfsc_open(client, NULL, "new", CREATING | ways[i], 0666, &why));
		ck_assert_uint_eq(nfsc_file_attrs(file)->mode, 0666);
		OK(nfsc_close(file, &why));
		nfsc_attrs attrs = attrs_of(client, "new");
		ck_assert_uint_eq(attrs.mode, 0666);
		ck_assert_int_lt(llabs(attrs.mtime.seconds - time(NULL)), 600);
		ck_assert_int_lt(llabs(attrs.atime.seconds - time(NULL)), 600);
		if (ways[i]) {
			FAILS(nfsc_open(client, NULL, "new", CREATING | ways[i], 0, &why), EEXIST);
			FAILS(nfsc_open(client, NULL, "broken", CREATING | ways[i], 0, &why),
			      EEXIST);
		}
		OK(nfsc_unlink(client, NULL, "new", 0, &why));
	}
	OK(nfsc_close(create_file(client, "broken", 0), &why));
	ck_assert_uint_eq(attrs_of(client, "target").type, NFSC_TYPE_FILE);
}

START_TEST(only_truncate_empties_a_file)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "file");
	OK(nfsc_close(create_file(client, "file", 0), &why));
	fixture_assert_holds("file", "file", 4);
	nfsc_file *file = create_file(client, "file", NFSC_TRUNCATE);
	ck_assert_uint_eq(nfsc_file_attrs(file)->size, 0);
	OK(nfsc_close(file, &why));
	fixture_assert_holds("file", "", 0);
}

START_TEST(append_writes_at_the_end)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "log");
	nfsc_file *file = create_file(client, "log", NFSC_APPEND);
	GIVES(nfsc_write(file, "1", 1, &why), 1);
	GIVES(nfsc_seek(file, 0, NFSC_SEEK_SET, &why), 0);
	GIVES(nfsc_write(file, "2", 1, &why), 1);
	GIVES(nfsc_seek(file, 0, NFSC_SEEK_CURRENT, &why), 5);
	GIVES(nfsc_pwrite(file, "L", 1, 0, &why), 1);
	OK(nfsc_fsync(file, &why));
	fixture_assert_holds("log", "Log12", 5);
	fixture_put("log", "another's", 9);
	GIVES(nfsc_write(file, "3", 1, &why), 1);
	OK(nfsc_close(file, &why));
	fixture_assert_holds("log", "another's3", 10);
}

START_TEST(bytes_make_the_round_trip_with_each_flag)
{
	const uint32_t flags[] = {0, NFSC_DATA_SYNC, NFSC_FILE_SYNC, NFSC_DIRECT, NFSC_SEQUENTIAL};
	const size_t size = 2 * MIB + 3, step = 300007;
	nfsc *client = client_with(NULL);
	uint8_t *found = MUST(malloc(size + step));
	for (uint32_t i = 0; i < COUNT_OF(flags); i++) {
		const uint8_t *bytes = fixture_bytes(size, i);
		nfsc_file *file = create_file(client, "file", NFSC_TRUNCATE | flags[i]);
		GIVES(nfsc_write(file, bytes, 7, &why), 7);
		GIVES(nfsc_write(file, bytes + 7, size - 7, &why), size - 7);
		OK(nfsc_close(file, &why));
		fixture_assert_holds("file", bytes, size);
		file = open_file(client, "file", NFSC_READ | flags[i]);
		for (size_t at = 0; at < size; at += step)
			GIVES(nfsc_read(file, found + at, step, &why),
			      size - at < step ? size - at : step);
		GIVES(nfsc_read(file, found, 1, &why), 0);
		ck_assert(memcmp(found, bytes, size) == 0);
		OK(nfsc_check_unchanged(file, &why));
		OK(nfsc_close(file, &why));
	}
	free(found);
}

START_TEST(vectors_and_positions)
{
	char a[] = "ab", b[] = "cde";
	const nfsc_iovec vector[] = {{a, 2}, {NULL, 0}, {b, 3}};
	nfsc_file *file = create_file(client_with(NULL), "file", 0);
	GIVES(nfsc_writev(file, vector, 3, &why), 5);
	GIVES(nfsc_pwritev(file, vector, 3, 7, &why), 5);
	GIVES(nfsc_writev(file, NULL, 0, &why), 0);
	GIVES(nfsc_seek(file, 0, NFSC_SEEK_CURRENT, &why), 5);
	GIVES(nfsc_seek(file, -4, NFSC_SEEK_END, &why), 8);
	GIVES(nfsc_readv(file, vector, 3, &why), 4);
	ck_assert(strcmp(a, "bc") == 0 && strcmp(b, "dee") == 0);
	GIVES(nfsc_preadv(file, vector, 3, 3, &why), 5);
	ck_assert(strcmp(a, "de") == 0 && memcmp(b, "\0\0a", 3) == 0);
	GIVES(nfsc_seek(file, 100, NFSC_SEEK_CURRENT, &why), 112);
	GIVES(nfsc_readv(file, vector, 3, &why), 0);
	OK(nfsc_close(file, &why));
	fixture_assert_holds("file", "abcde\0\0abcde", 12);
}

START_TEST(offsets_have_64_bits)
{
	const uint64_t far = (UINT64_C(1) << 33) + 5;
	nfsc *client = client_with(NULL);
	nfsc_file *file = create_file(client, "sparse", 0);
	GIVES(nfsc_pwrite(file, "far", 3, far, &why), 3);
	GIVES(nfsc_seek(file, 0, NFSC_SEEK_END, &why), far + 3);
	assert_reads(file, "\0far", 4, far - 1);
	assert_reads(file, "\0\0\0", 3, 5);
	OK(nfsc_ftruncate(file, far + 1, &why));
	OK(nfsc_close(file, &why));
	ck_assert_uint_eq(attrs_of(client, "sparse").size, far + 1);
}

START_TEST(a_file_reads_its_own_writes_past_the_read_ahead)
{
	const uint8_t *bytes = fixture_bytes(MIB, 1);
	nfsc_attrs attrs;
	char byte;
	fixture_put("file", bytes, MIB);
	nfsc_file *file = create_file(client_with(NULL), "file", 0);
	for (size_t at = 0; at < 16 * KIB; at += 4 * KIB)
		assert_reads(file, bytes + at, 4 * KIB, at);
	GIVES(nfsc_pwrite(file, "new", 3, 16 * KIB, &why), 3);
	assert_reads(file, "new", 3, 16 * KIB);
	OK(nfsc_ftruncate(file, 16 * KIB + 3, &why));
	GIVES(nfsc_pread(file, &byte, 1, 16 * KIB + 3, &why), 0);
	OK(nfsc_ftruncate(file, 20 * KIB, &why));
	assert_reads(file, "\0\0\0", 3, 16 * KIB + 3);
	GIVES(nfsc_pwrite(file, "end", 3, MIB, &why), 3);
	OK(nfsc_fstat(file, &attrs, &why));
	ck_assert_uint_eq(attrs.size, MIB + 3);
	OK(nfsc_close(file, &why));
}

START_TEST(times_set_on_an_open_file_outlast_its_writes)
{
	const nfsc_change change = {NFSC_SET_MTIME, .mtime = {1000, 5}};
	nfsc *client = client_with(NULL);
	for (int by_path = 0; by_path < 2; by_path++) {
		nfsc_file *file = create_file(client, "file", NFSC_TRUNCATE);
		GIVES(nfsc_write(file, "late", 4, &why), 4);
		OK(by_path ? nfsc_setattr(client, NULL, "file", 0, &change, &why)
		           : nfsc_fsetattr(file, &change, &why));
		OK(nfsc_close(file, &why));
		ck_assert_int_eq(attrs_of(client, "file").mtime.seconds, 1000);
	}
}

START_TEST(a_reader_sees_growth_and_can_tell)
{
	char bytes[16];
	fixture_put("log", "one", 3);
	nfsc_file *file = open_file(client_with(NULL), "log", NFSC_READ | NFSC_SEQUENTIAL);
	GIVES(nfsc_read(file, bytes, sizeof bytes, &why), 3);
	GIVES(nfsc_read(file, bytes, sizeof bytes, &why), 0);
	fixture_put("log", "onetwo", 6);
	GIVES(nfsc_read(file, bytes, sizeof bytes, &why), 3);
	ck_assert_mem_eq(bytes, "two", 3);
	ck_assert_uint_eq(nfsc_file_attrs(file)->size, 3);
	FAILS(nfsc_check_unchanged(file, &why), ESTALE);
	ck_assert_int_eq(why.kind, NFSC_KIND_CHANGED);
	OK(nfsc_close(file, &why));
}

START_TEST(an_open_file_follows_a_rename)
{
	nfsc *client = client_with(NULL);
	nfsc_file *file = create_file(client, "old", 0);
	GIVES(nfsc_write(file, "one", 3, &why), 3);
	OK(nfsc_rename(client, NULL, "old", NULL, "new", 0, &why));
	fixture_assert_holds("new", "one", 3);
	GIVES(nfsc_write(file, "two", 3, &why), 3);
	ck_assert_str_eq(nfsc_node_path(nfsc_file_node(file)), remote_path("old"));
	OK(nfsc_close(file, &why));
	fixture_assert_holds("new", "onetwo", 6);
}

struct stream {
	const uint8_t *bytes;
	size_t done, size;
	int ending; /* what the callback says once `size` is reached */
};

static int64_t give(void *context, void *buffer, size_t size)
{
	struct stream *stream = context;
	size_t left = stream->size - stream->done;
	size = size > 1000 ? 1000 : size;
	size = size > left ? left : size;
	memcpy(buffer, stream->bytes + stream->done, size);
	stream->done += size;
	return size ? (int64_t)size : stream->ending;
}

static int take(void *context, const void *bytes, size_t size)
{
	struct stream *stream = context;
	if (size > stream->size - stream->done)
		return stream->ending;
	ck_assert(memcmp(bytes, stream->bytes + stream->done, size) == 0);
	stream->done += size;
	return 0;
}

START_TEST(callbacks_move_bytes_and_may_fail)
{
	const size_t size = MIB + 11;
	const uint8_t *bytes = fixture_bytes(size, 2);
	nfsc_file *file = create_file(client_with(NULL), "file", 0);
	struct stream stream = {bytes, 0, size, 0};
	GIVES(nfsc_pwrite_from(file, give, &stream, 2500, 0, &why), 2500);
	GIVES(nfsc_pwrite_from(file, give, &stream, UINT64_MAX, 2500, &why), size - 2500);
	stream = (struct stream){bytes, 0, size, -EPIPE};
	GIVES(nfsc_pread_to(file, take, &stream, 10, 0, &why), 10);
	GIVES(nfsc_pread_to(file, take, &stream, UINT64_MAX, 10, &why), size - 10);
	FAILS(nfsc_pread_to(file, take, &stream, UINT64_MAX, 0, &why), EPIPE);
	FAILS(nfsc_pwrite_from(file, give, &stream, UINT64_MAX, 0, &why), EPIPE);
	assert_reads(file, bytes, size, 0);
	OK(nfsc_close(file, &why));
}

int main(void)
{
	return FIXTURE_RUN(open_names_what_is_wrong, open_obeys_modes_even_for_the_owner,
	                   each_way_to_create_sets_mode_and_times, only_truncate_empties_a_file,
	                   append_writes_at_the_end, bytes_make_the_round_trip_with_each_flag,
	                   vectors_and_positions, offsets_have_64_bits,
	                   a_file_reads_its_own_writes_past_the_read_ahead,
	                   times_set_on_an_open_file_outlast_its_writes,
	                   a_reader_sees_growth_and_can_tell, an_open_file_follows_a_rename,
	                   callbacks_move_bytes_and_may_fail);
}
