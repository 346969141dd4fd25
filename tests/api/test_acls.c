/* POSIX ACLs, on any server. */
#include "api.h"

#define ACE(whom, number, bits, marks)                                                             \
	{                                                                                          \
		.who = NFSC_ACE_##whom, .id = (number), .rights = (bits), .flags = (marks)         \
	}
#define BASE(owner, group, other, marks)                                                           \
	ACE(OWNER, 0, owner, marks), ACE(OWNING_GROUP, 0, group, marks), ACE(OTHER, 0, other, marks)
#define ACL(array)                                                                                 \
	(&(nfsc_acl){.model = NFSC_ACL_POSIX, .count = COUNT_OF(array), .entries = (array)})

static nfsc_ace plain[] = {BASE(6, 4, 0, 0)};
static nfsc_ace named[] = {ACE(OWNER, 0, 6, 0),        ACE(USER, 7, 4, 0),  ACE(USER, 4242, 6, 0),
                           ACE(OWNING_GROUP, 0, 0, 0), ACE(GROUP, 5, 1, 0), ACE(MASK, 0, 6, 0),
                           ACE(OTHER, 0, 0, 0)};
static nfsc_ace inherited[] = {BASE(7, 5, 0, 0), BASE(7, 0, 1, NFSC_ACE_DEFAULT)};

static void assert_acl(nfsc *client, const char *path, const nfsc_acl *expected)
{
	nfsc_acl *acl = MUST(nfsc_get_acl(client, NULL, path, 0, &why));

	ck_assert_uint_eq(acl->model, NFSC_ACL_POSIX);
	ck_assert_uint_eq(acl->count, expected->count);
	ck_assert_mem_eq(acl->entries, expected->entries, acl->count * sizeof *acl->entries);
	free(acl);
}

START_TEST(an_acl_is_set_in_any_order_and_removed)
{
	nfsc *client = client_with(NULL);
	nfsc_ace reversed[COUNT_OF(named)];
	for (size_t i = 0; i < COUNT_OF(named); i++)
		reversed[i] = named[COUNT_OF(named) - 1 - i];
	make_tree(client, "file");
	set_mode(client, "file", 0640);
	assert_acl(client, "file", ACL(plain));
	OK(nfsc_set_acl(client, NULL, "file", 0, ACL(reversed), &why));
	assert_acl(client, "file", ACL(named));
	ck_assert_uint_eq(attrs_of(client, "file").mode, 0660);
	OK(nfsc_set_acl(client, NULL, "file", 0, ACL(plain), &why));
	assert_acl(client, "file", ACL(plain));
	ck_assert_uint_eq(attrs_of(client, "file").mode, 0640);
}

START_TEST(a_default_acl_is_set_and_removed)
{
	nfsc *client = client_with(NULL);
	nfsc_ace open[] = {BASE(7, 5, 5, 0)};
	make_tree(client, "directory/ file");
	OK(nfsc_set_acl(client, NULL, "directory", 0, ACL(inherited), &why));
	assert_acl(client, "directory", ACL(inherited));
	OK(nfsc_set_acl(client, NULL, "directory", 0, ACL(open), &why));
	assert_acl(client, "directory", ACL(open));
	FAILS(nfsc_set_acl(client, NULL, "file", 0, ACL(inherited), &why), ENOTDIR);
}

START_TEST(a_long_acl_arrives_whole)
{
	nfsc *client = client_with(NULL);
	nfsc_ace entries[200] = {ACE(OWNER, 0, 6, 0), [197] = ACE(OWNING_GROUP, 0, 0, 0),
	                         ACE(MASK, 0, 7, 0), ACE(OTHER, 0, 0, 0)};
	for (uint32_t i = 1; i < 197; i++)
		entries[i] = (nfsc_ace)ACE(USER, 1000 + i, i % 8, 0);
	make_tree(client, "file");
	OK(nfsc_set_acl(client, NULL, "file", 0, ACL(entries), &why));
	assert_acl(client, "file", ACL(entries));
}

START_TEST(what_cannot_be_set_is_refused_here)
{
	nfsc *client = client_with(NULL);
	nfsc_ace no_mask[] = {BASE(6, 0, 0, 0), ACE(USER, 1, 4, 0)};
	nfsc_ace twice[] = {BASE(6, 0, 0, 0), ACE(MASK, 0, 4, 0), ACE(MASK, 0, 6, 0)};
	nfsc_ace half_default[] = {BASE(6, 0, 0, 0), ACE(OWNER, 0, 7, NFSC_ACE_DEFAULT)};
	nfsc_ace odd_rights[] = {BASE(8, 0, 0, 0)};
	make_tree(client, "file link>file");
	MISUSE(nfsc_set_acl(client, NULL, "file", 0, ACL(no_mask), &why));
	MISUSE(nfsc_set_acl(client, NULL, "file", 0, ACL(twice), &why));
	MISUSE(nfsc_set_acl(client, NULL, "file", 0, ACL(half_default), &why));
	MISUSE(nfsc_set_acl(client, NULL, "file", 0, ACL(odd_rights), &why));
	MISUSE(nfsc_set_acl(client, NULL, "file", 0, NULL, &why));
	FAILS(nfsc_set_acl(view_with(client, "readonly"), NULL, "file", 0, ACL(plain), &why),
	      EROFS);
	FAILS(nfsc_set_acl(client, NULL, "link", NFSC_NOFOLLOW, ACL(plain), &why), ENOTSUP);
	FAILS(nfsc_get_acl(client, NULL, "link", NFSC_NOFOLLOW, &why), ENOTSUP);
}

START_TEST(a_server_without_acls_says_so)
{
	nfsc *client = client_with(NULL);
	make_tree(client, "file");
	set_mode(client, "file", 0640);
	assert_acl(client, "file", ACL(plain));
	FAILS(nfsc_set_acl(client, NULL, "file", 0, ACL(named), &why), ENOTSUP);
	HOLDS(why.hint, "NFSACL");
}

int main(void)
{
	const char *server = getenv("NFSC_TEST_SERVER");

	if (server && strcmp(server, "ganesha") == 0)
		return FIXTURE_RUN(a_server_without_acls_says_so,
		                   what_cannot_be_set_is_refused_here);
	return FIXTURE_RUN(an_acl_is_set_in_any_order_and_removed, a_default_acl_is_set_and_removed,
	                   a_long_acl_arrives_whole, what_cannot_be_set_is_refused_here);
}
