#include "unit.h"

#include "rpc/message.h"
#include "rpc/record.h"

#include <errno.h>
#include <string.h>

enum { XID = 0x01020304, PROCEDURE = 7 };

static const struct rpc_program program = {"NFS", 100003, 3};
static const struct rpc_request request = {
	.program = &program, .name = "WRITE", .procedure = PROCEDURE};
static struct buffer_pool pool;

/* The call has the one argument 42. */
static struct outgoing build(struct rpc_auth *auth, size_t payload_size)
{
	struct rpc_call call = {request, .tracking.xid = XID};
	uint32_t argument;
	struct outgoing message;

	buffer_pool_init(&pool);
	call.request.auth = auth;
	call.tracking.arguments =
		(struct slice){NULL, (uint8_t *)&argument, PUT_WORDS(&argument, 42)};
	ck_assert_int_eq(slice_allocate(&call.request.payload, &pool, payload_size), 0);
	ck_assert_int_eq(message_build(&message, &pool, &call), 0);
	slice_release(&call.request.payload);
	return message;
}

START_TEST(a_call_is_one_record_with_its_payload_padded)
{
	for (uint32_t size = 0; size <= 8; size++) {
		struct outgoing message = build(NULL, size);
		uint32_t expected[12], padded = (size + 3) / 4 * 4;

		PUT_WORDS(expected, RECORD_LAST_FRAGMENT | (44 + padded), XID, CALL, 2, 100003, 3,
		          PROCEDURE, AUTH_NONE, 0, AUTH_NONE, 0, 42);
		ck_assert_uint_eq(message.head.size, sizeof expected);
		ck_assert_mem_eq(message.head.bytes, expected, sizeof expected);
		ck_assert_uint_eq(message.payload.size, size);
		ck_assert_uint_eq(outgoing_size(&message), sizeof expected + padded);
		outgoing_release(&message);
	}
}

START_TEST(auth_sys_carries_the_identity)
{
	struct rpc_auth *auth = rpc_auth_new(&(struct auth_identity){
		.uid = 1000, .gid = 100, .group_count = 2, .groups = {4, 24}});
	struct outgoing message = build(auth, 0);
	struct slice credential = message.head;
	uint32_t ending[8];

	PUT_WORDS(ending, 1000, 100, 2, 4, 24, AUTH_NONE, 0, 42);
	ck_assert_mem_eq(message.head.bytes + message.head.size - sizeof ending, ending,
	                 sizeof ending);
	slice_skip(&credential, 28);
	ck_assert_uint_eq(message_first_word(credential), AUTH_SYS);
	slice_skip(&credential, 4);
	ck_assert_uint_eq(message_first_word(credential), credential.size - 4 - 12);
	outgoing_release(&message);
	rpc_auth_unref(auth);
}

START_TEST(a_message_shrinks_from_its_front)
{
	struct outgoing message = build(NULL, 5);
	const uint8_t *payload = message.payload.bytes;

	outgoing_skip(&message, message.head.size - 1);
	ck_assert(message.head.size == 1 && message.head.bytes[0] == 42);
	outgoing_skip(&message, 3);
	ck_assert(message.head.size == 0 && message.payload.bytes == payload + 2);
	outgoing_skip(&message, 4);
	ck_assert(message.payload.size == 0 && outgoing_size(&message) == 2);
	outgoing_release(&message);
}

static int judge(uint32_t *record, size_t size, struct reply_header *header, nfsc_error *error)
{
	int result =
		message_decode_reply((struct slice){NULL, (uint8_t *)record, size}, header, error);

	return result < 0 ? result : message_check_reply(header, &request, error);
}

START_TEST(results_start_after_the_verifier)
{
	uint32_t record[9];
	struct reply_header header;
	nfsc_error error;

	PUT_WORDS(record, XID, REPLY, MSG_ACCEPTED, AUTH_SHORT, 5, 1, 2, SUCCESS, 42);
	ck_assert_int_eq(judge(record, sizeof record, &header, &error), 0);
	ck_assert_uint_eq(header.size, 32);
	for (size_t size = 0; size < 32; size++)
		ck_assert_int_eq(judge(record, size, &header, &error), -EPROTO);
}

START_TEST(a_refusal_names_its_cause)
{
	static const struct {
		size_t count;
		uint32_t words[7];
		int code, kind;
		const char *text;
	} cases[] = {
		{5,
	         {REPLY, 0, 0, 0, PROG_UNAVAIL},
	         EPROTONOSUPPORT,
	         NFSC_KIND_UNREACHABLE,
	         "no NFS"},
		{7,
	         {REPLY, 0, 0, 0, PROG_MISMATCH, 4, 4},
	         EPROTONOSUPPORT,
	         NFSC_KIND_UNREACHABLE,
	         "NFSv4"},
		{5,
	         {REPLY, 0, 0, 0, PROG_MISMATCH},
	         EPROTONOSUPPORT,
	         NFSC_KIND_UNREACHABLE,
	         "version 3"},
		{5, {REPLY, 0, 0, 0, PROC_UNAVAIL}, ENOTSUP, NFSC_KIND_FAILED, "WRITE"},
		{5, {REPLY, 0, 0, 0, GARBAGE_ARGS}, EINVAL, NFSC_KIND_FAILED, "WRITE"},
		{5, {REPLY, 0, 0, 0, SYSTEM_ERR}, EIO, NFSC_KIND_FAILED, "internal"},
		{4,
	         {REPLY, MSG_DENIED, AUTH_ERROR, AUTH_TOOWEAK},
	         EACCES,
	         NFSC_KIND_DENIED,
	         "weak"},
		{4,
	         {REPLY, MSG_DENIED, AUTH_ERROR, AUTH_BADCRED},
	         EACCES,
	         NFSC_KIND_DENIED,
	         "credent"},
		{5,
	         {REPLY, MSG_DENIED, RPC_MISMATCH, 3, 3},
	         EPROTONOSUPPORT,
	         NFSC_KIND_FAILED,
	         "RPC"},
		{5, {CALL}, EPROTO, NFSC_KIND_FAILED, "malformed"},
		{5, {REPLY, 2}, EPROTO, NFSC_KIND_FAILED, "malformed"},
		{5, {REPLY, 0, 0, UINT32_MAX}, EPROTO, NFSC_KIND_FAILED, "malformed"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint32_t record[8] = {XID};
		size_t size = 4 + put_words(record + 1, cases[i].words, cases[i].count);
		struct reply_header header;
		nfsc_error error;

		ck_assert_int_eq(judge(record, size, &header, &error), -cases[i].code);
		ck_assert_int_eq(error.kind, cases[i].kind);
		ck_assert_msg(strstr(error.message, cases[i].text), "%zu: %s", i, error.message);
	}
}

void add_message_tests(Suite *suite)
{
	UNIT_ADD(suite, a_call_is_one_record_with_its_payload_padded, auth_sys_carries_the_identity,
	         a_message_shrinks_from_its_front, results_start_after_the_verifier,
	         a_refusal_names_its_cause);
}
