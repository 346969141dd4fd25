/* Compounds, attributes and ACLs as bytes. */
#include "logic.h"

#include "nfs4/compound.h"
#include "nfs4/ops.h"
#include "proto/acl4.h"

#include <errno.h>
#include <stdlib.h>

#define SEQUENCE_OK OP_SEQUENCE, NFS4_OK, 0, 0, 0, 0, 1, 0, 0, 0, 0
#define BITS(mask) 2, (uint32_t)(mask), (uint32_t)((mask) >> 32)

static struct compound compound;
static struct nfs4_attrs attrs;
static struct nfs4_reply reply;
static nfsc_error error;

static int decode_getattr(struct slice bytes)
{
	compound_begin(&compound, &nfs4_root_handle);
	compound_getattr(&compound, ATTRS_OF_FILE, &attrs);
	return reply_decode(bytes, &compound.plan, &reply, &error);
}

static struct slice whole_reply(void)
{
	return WORDS(NFS4_OK, 0, 3, SEQUENCE_OK, OP_PUTROOTFH, NFS4_OK, OP_GETATTR, NFS4_OK,
	             BITS(ATTR(TYPE) | ATTR(SIZE) | ATTR(MODE) | ATTR(TIME_MODIFY)), 28, NF4REG, 1,
	             2, 0100644, UINT32_MAX, UINT32_MAX, 2000000000);
}

START_TEST(attributes_are_decoded_and_kept_in_range)
{
	nfsc_attrs public;

	ck_assert_int_eq(decode_getattr(whole_reply()), 0);
	public = nfs4_attrs_to_public(&attrs);
	ck_assert_uint_eq(public.type, NFSC_TYPE_FILE);
	ck_assert_uint_eq(public.size, (UINT64_C(1) << 32) + 2);
	ck_assert_uint_eq(public.used, public.size);
	ck_assert_uint_eq(public.mode, 0644);
	ck_assert_int_eq(public.mtime.seconds, -1);
	ck_assert_int_eq(public.mtime.nanoseconds, 999999999);
}

START_TEST(a_reply_that_is_cut_anywhere_is_malformed)
{
	for (struct slice bytes = whole_reply(); bytes.size-- > 0;)
		ck_assert_int_eq(decode_getattr(bytes), -EPROTO);
}

START_TEST(a_reply_must_answer_the_operations_that_were_sent)
{
	ck_assert_int_eq(decode_getattr(WORDS(NFS4_OK, 0, 2, SEQUENCE_OK, OP_PUTROOTFH, NFS4_OK)),
	                 -EPROTO);
	ck_assert_int_eq(decode_getattr(WORDS(NFS4ERR_IO, 0, 2, SEQUENCE_OK, OP_SAVEFH, NFS4_OK)),
	                 -EPROTO);
	ck_assert_int_eq(decode_getattr(WORDS(NFS4_OK, 0, 3, SEQUENCE_OK, OP_PUTROOTFH, NFS4_OK,
	                                      OP_GETATTR, NFS4_OK, BITS(UINT64_C(1) << 63), 4, 0)),
	                 -EPROTO);
	ck_assert_int_eq(decode_getattr(WORDS(NFS4ERR_OP_ILLEGAL, 0, 2, SEQUENCE_OK, OP_ILLEGAL,
	                                      NFS4ERR_OP_ILLEGAL)),
	                 0);
	ck_assert_uint_eq(reply.done, 1);
	ck_assert_uint_eq(reply.status, NFS4ERR_OP_ILLEGAL);
}

START_TEST(a_listed_name_holds_no_slash)
{
	struct slice bytes =
		WORDS(1, 0, 3, 1, (uint32_t)'a' << 24, 0, 0, 1, 0, 4, 1, (uint32_t)'/' << 24, 0, 0);
	entry4 entry;
	bool eof;
	XDR xdr;

	nfs4_decode_data(&xdr, (data4){.bytes = (char *)bytes.bytes, .size = (u_int)bytes.size});
	ck_assert_int_eq(reply_next_entry(&xdr, &entry, &eof, &error), 1);
	ck_assert_uint_eq(entry.cookie, 3);
	ck_assert_int_eq(reply_next_entry(&xdr, &entry, &eof, &error), -EPROTO);
}

START_TEST(an_acl_keeps_its_order_and_names)
{
	struct slice bytes = WORDS(2, 1, ACE4_IDENTIFIER_GROUP, 2, 4, 0x61624063 /* ab@c */, 0, 0,
	                           1, 6, 0x4f574e45, 0x52400000 /* OWNER@ */);
	nfsc_acl *acl;

	ck_assert_int_eq(nfs4_decode_acl(bytes.bytes, bytes.size, &acl, &error), 0);
	ck_assert_uint_eq(acl->count, 2);
	ck_assert_uint_eq(acl->entries[0].who, NFSC_ACE_GROUP);
	ck_assert_uint_eq(acl->entries[0].type, 1);
	ck_assert_str_eq(acl->entries[0].name, "ab@c");
	ck_assert_uint_eq(acl->entries[1].who, NFSC_ACE_OWNER);
	free(acl);
	while (bytes.size-- > 0)
		ck_assert_int_eq(nfs4_decode_acl(bytes.bytes, bytes.size, &acl, &error), -EPROTO);
}

TCase *wire_tests(void)
{
	TCase *tcase = tcase_create("wire");

	tcase_add_test(tcase, attributes_are_decoded_and_kept_in_range);
	tcase_add_test(tcase, a_reply_that_is_cut_anywhere_is_malformed);
	tcase_add_test(tcase, a_reply_must_answer_the_operations_that_were_sent);
	tcase_add_test(tcase, a_listed_name_holds_no_slash);
	tcase_add_test(tcase, an_acl_keeps_its_order_and_names);
	return tcase;
}
