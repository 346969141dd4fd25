#include "unit.h"

#include "xdr/nfs3_x.h"

#include <string.h>

static uint32_t stream[XDR_PATH_MAX];

union field {
	struct xdr_text text;
	nfs_fh3 handle;
};

static XDR *open_stream(size_t size, enum xdr_op operation)
{
	static XDR xdr;

	xdrmem_create(&xdr, (char *)stream, (u_int)size, operation);
	return &xdr;
}

static bool decodes(xdrproc_t codec, uint32_t claimed, size_t present)
{
	union field field;

	return codec(open_stream(PUT_WORDS(stream, claimed) + present, XDR_DECODE), &field);
}

START_TEST(each_length_is_bounded_by_its_limit_and_by_the_record)
{
	static const struct {
		xdrproc_t codec;
		uint32_t most;
	} fields[] = {{(xdrproc_t)xdr_filename3, XDR_NAME_MAX},
	              {(xdrproc_t)xdr_nfspath3, XDR_PATH_MAX},
	              {(xdrproc_t)xdr_dirpath3, 1024},
	              {(xdrproc_t)xdr_nfs_fh3, 64}};
	const size_t plenty = sizeof stream - 4;

	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		xdrproc_t codec = fields[i].codec;

		ck_assert(decodes(codec, 0, 0) && decodes(codec, fields[i].most, fields[i].most));
		ck_assert(!decodes(codec, fields[i].most + 1, plenty));
		ck_assert(!decodes(codec, UINT32_MAX, plenty));
		ck_assert(!decodes(codec, 8, 7) && !decodes(codec, 5, 5));
	}
}

START_TEST(a_name_keeps_a_nul_and_is_padded_with_zeros)
{
	diropargs3 sent = {{3, {1, 2, 3}}, {"a\0bcd", 5}}, received;
	uint32_t expected[5];

	memset(stream, 0xff, sizeof expected);
	ck_assert(xdr_diropargs3(open_stream(sizeof expected, XDR_ENCODE), &sent));
	PUT_WORDS(expected, 3, 0x01020300, 5, 0x61006263, 0x64000000);
	ck_assert_mem_eq(stream, expected, sizeof expected);
	ck_assert(xdr_diropargs3(open_stream(sizeof expected, XDR_DECODE), &received));
	ck_assert(received.dir.size == 3 && received.dir.bytes[2] == 3);
	ck_assert(received.name.size == 5 && xdr_text_has(received.name, '\0'));
}

START_TEST(what_is_too_long_is_never_sent_cut_short)
{
	char path[XDR_PATH_MAX + 2] = "";
	struct xdr_text text = xdr_text_of(memset(path, 'a', XDR_PATH_MAX + 1));

	ck_assert(!xdr_nfspath3(open_stream(sizeof stream, XDR_ENCODE), &text));
	ck_assert(!xdr_nfs_fh3(open_stream(sizeof stream, XDR_ENCODE), &(nfs_fh3){.size = 65}));
}

START_TEST(a_lists_mark_is_one_or_zero)
{
	XDR *xdr = open_stream(PUT_WORDS(stream, 1, 0, 2), XDR_DECODE);

	ck_assert_int_eq(xdr_list_next(xdr), 1);
	ck_assert_int_eq(xdr_list_next(xdr), 0);
	ck_assert_int_eq(xdr_list_next(xdr), -1);
	ck_assert_int_eq(xdr_list_next(xdr), -1);
}

START_TEST(attributes_have_the_layout_of_the_rfc)
{
	size_t size = PUT_WORDS(stream, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17,
	                        18, 19, 20, 21);
	fattr3 attrs;

	for (size_t cut = 0; cut < size; cut++)
		EXPECT(!xdr_fattr3(open_stream(cut, XDR_DECODE), &attrs), "%zu bytes", cut);
	ck_assert(xdr_fattr3(open_stream(size, XDR_DECODE), &attrs));
	ck_assert(attrs.type == 1 && attrs.mode == 2 && attrs.nlink == 3 && attrs.uid == 4);
	ck_assert(attrs.gid == 5 && attrs.size == 0x600000007 && attrs.used == 0x800000009);
	ck_assert(attrs.rdev.major == 10 && attrs.fsid == 0xc0000000d &&
	          attrs.fileid == 0xe0000000f);
	ck_assert(attrs.atime.seconds == 16 && attrs.mtime.seconds == 18 &&
	          attrs.ctime.nseconds == 21);
}

void add_xdr_tests(Suite *suite)
{
	UNIT_ADD(suite, each_length_is_bounded_by_its_limit_and_by_the_record,
	         a_name_keeps_a_nul_and_is_padded_with_zeros,
	         what_is_too_long_is_never_sent_cut_short, a_lists_mark_is_one_or_zero,
	         attributes_have_the_layout_of_the_rfc);
}
