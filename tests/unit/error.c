#include "unit.h"

#include "base/error.h"
#include "nfs3/status.h"
#include "proto/hints.h"
#include "xdr/nfs3_x.h"

#include <string.h>

START_TEST(an_errno_value_brings_its_kind)
{
	static const int cases[][2] = {{ENOENT, NFSC_KIND_NOT_FOUND},
	                               {EACCES, NFSC_KIND_DENIED},
	                               {EPERM, NFSC_KIND_DENIED},
	                               {EROFS, NFSC_KIND_DENIED},
	                               {ETIMEDOUT, NFSC_KIND_UNREACHABLE},
	                               {ECONNREFUSED, NFSC_KIND_UNREACHABLE},
	                               {ENOSPC, NFSC_KIND_NO_SPACE},
	                               {EDQUOT, NFSC_KIND_NO_SPACE},
	                               {EIO, NFSC_KIND_FAILED},
	                               {EINVAL, NFSC_KIND_FAILED}};
	nfsc_error error;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		ck_assert_int_eq(nfsc_error_set(&error, cases[i][0], "what"), -cases[i][0]);
		ck_assert_int_eq(error.code, cases[i][0]);
		ck_assert_int_eq(error.kind, cases[i][1]);
	}
}

START_TEST(a_new_error_keeps_nothing_of_the_old)
{
	nfsc_error error;

	memset(&error, 'x', sizeof error);
	nfsc_error_set(&error, ENOENT, "cannot open %s\n");
	ck_assert_str_eq(error.message, "cannot open %s\\x0a: No such file or directory");
	ck_assert(!error.hint[0] && !error.protocol && !error.status && !error.outcome_unknown);
}

START_TEST(an_error_is_never_a_success)
{
	nfsc_error error;

	ck_assert_int_lt(nfsc_error_set(&error, 0, NULL), 0);
	ck_assert_int_gt(error.code, 0);
	ck_assert_int_eq(nfsc_error_set(NULL, EIO, "what"), -EIO);
}

START_TEST(a_long_path_leaves_room_for_the_cause)
{
	char path[2000] = "";
	nfsc_error error;

	for (size_t i = 0; i + 3 < sizeof path; i += 3)
		memcpy(path + i, "\u65e5", sizeof "\u65e5");
	for (size_t shift = 0; shift < 3; shift++) {
		error_format(&error, EIO, "why");
		error_prefix(&error, "%.*s%s", (int)shift, "ab", path);
		ck_assert_ptr_nonnull(strstr(error.message, "\u65e5...: why"));
		error_hint(&error, "%.*s%s", (int)shift, "ab", path);
		ck_assert_str_eq(error.hint + strlen(error.hint) - strlen("\u65e5..."),
		                 "\u65e5...");
	}
}

START_TEST(only_a_failure_is_handed_over)
{
	nfsc_error failure, error = {.code = 0};

	fail_errno(&failure, ENOSPC);
	ck_assert_int_eq(error_report_count(INT64_MAX, &failure, &error), INT64_MAX);
	ck_assert_int_eq(error.code, 0);
	ck_assert_int_eq(error_report(-ENOSPC, &failure, NULL), -ENOSPC);
	ck_assert_int_eq(fail_again(&error, &failure), -ENOSPC);
	ck_assert_str_eq(error.message, failure.message);
}

START_TEST(a_servers_status_becomes_its_errno_value)
{
	static const int cases[][2] = {
		{NFS3ERR_PERM, EPERM},         {NFS3ERR_NOENT, ENOENT},
		{NFS3ERR_ACCES, EACCES},       {NFS3ERR_EXIST, EEXIST},
		{NFS3ERR_XDEV, EXDEV},         {NFS3ERR_NOTDIR, ENOTDIR},
		{NFS3ERR_ISDIR, EISDIR},       {NFS3ERR_FBIG, EFBIG},
		{NFS3ERR_NOSPC, ENOSPC},       {NFS3ERR_ROFS, EROFS},
		{NFS3ERR_MLINK, EMLINK},       {NFS3ERR_NAMETOOLONG, ENAMETOOLONG},
		{NFS3ERR_NOTEMPTY, ENOTEMPTY}, {NFS3ERR_DQUOT, EDQUOT},
		{NFS3ERR_STALE, ESTALE},       {NFS3ERR_NOTSUPP, ENOTSUP},
		{NFS3ERR_NOT_SYNC, EAGAIN},    {4242, EIO}};
	nfsc_error error;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		uint32_t status = (uint32_t)cases[i][0];

		ck_assert_int_eq(nfs_fail_status(&error, NFSC_PROTOCOL_NFS3, status), -cases[i][1]);
		ck_assert(nfs_error_is(&error, status) && error.protocol == NFSC_PROTOCOL_NFS3);
	}
	ck_assert_ptr_nonnull(strstr(error.message, "4242"));
}

START_TEST(a_denial_names_only_what_can_be_its_cause)
{
	struct rpc_settings settings = {0};
	struct proto_server server = {.settings = &settings, .has_accepted = true};
	struct auth_identity root = {.group_count = AUTH_GROUPS_MAX, .groups_left_out = 4};
	struct proto_route route = {.server = &server, .auth = rpc_auth_new(&root)};
	nfsc_error error;

	proto_hint_at_identity(&error, &route, false);
	ck_assert(strstr(error.hint, "16 of this process's 20") && strstr(error.hint, "groups="));
	ck_assert_ptr_nonnull(strstr(error.hint, "squash"));
	proto_hint_at_identity(&error, &route, true);
	ck_assert(!strstr(error.hint, "squash") && !strstr(error.hint, "groups="));
	rpc_auth_unref(route.auth);
}

void add_error_tests(Suite *suite)
{
	UNIT_ADD(suite, an_errno_value_brings_its_kind, a_new_error_keeps_nothing_of_the_old,
	         an_error_is_never_a_success, a_long_path_leaves_room_for_the_cause,
	         only_a_failure_is_handed_over, a_servers_status_becomes_its_errno_value,
	         a_denial_names_only_what_can_be_its_cause);
}
