/* Locked ranges, owners' names, and ACLs that restate a mode. */
#include "logic.h"

#include "base/hash.h"
#include "nfs4/owners.h"
#include "nfs4/ranges.h"
#include "proto/acl4.h"

#include <stdlib.h>

enum { BYTES = 24 };
/* The last byte is the highest that there is, where a sum would overflow. */
#define BASE (UINT64_MAX - BYTES + 1)

static bool ranges_match(const struct vector *ranges, const enum proto_lock_kind *model)
{
	const struct range *items = ranges->items;
	size_t next = 0;

	for (size_t first = 0, last; first < BYTES; first = last + 1) {
		for (last = first; last + 1 < BYTES && model[last + 1] == model[first];)
			last++;
		if (model[first] == PROTO_UNLOCKED)
			continue;
		if (next == ranges->count || items[next].first != BASE + first ||
		    items[next].last != BASE + last || items[next].kind != model[first])
			return false;
		next++;
	}
	return next == ranges->count;
}

START_TEST(ranges_split_and_join_as_a_model_of_each_byte_does)
{
	enum proto_lock_kind model[BYTES] = {PROTO_UNLOCKED};
	struct vector ranges = {0}, after;

	for (unsigned step = 0; step < 2000; step++) {
		uint64_t random = hash_bytes(0, &step, sizeof step);
		uint64_t a = random % BYTES, b = (random >> 8) % BYTES;
		struct range change = {.first = BASE + LESSER(a, b),
		                       .last = BASE + GREATER(a, b),
		                       .kind = (enum proto_lock_kind)((random >> 16) % 3)};

		for (uint64_t i = LESSER(a, b); i <= GREATER(a, b); i++)
			model[i] = change.kind;
		if (ranges_apply(&ranges, change, &after) < 0 || !ranges_match(&after, model))
			ck_abort_msg("step %u", step);
		free(ranges.items);
		ranges = after;
	}
	free(ranges.items);
}

START_TEST(owners_are_numbers_or_local_names_and_never_silently_nobody)
{
	static struct owners owners;
	char text[NFS4_OWNER_SIZE];

	owners_init(&owners);
	owners_from_id(&owners, OWNER_USER, 0, true, text);
	ck_assert_str_eq(text, "0");
	ck_assert_uint_eq(owners_to_id(&owners, OWNER_USER, xdr_text_of("1234")), 1234);
	for (int twice = 0; twice < 2; twice++) {
		ck_assert_uint_eq(
			owners_to_id(&owners, OWNER_USER, xdr_text_of("root@example.org")), 0);
		ck_assert_uint_eq(
			owners_to_id(&owners, OWNER_GROUP, xdr_text_of("no such@example.org")),
			NFSC_ID_UNKNOWN);
	}
	ck_assert_uint_eq(owners_to_id(&owners, OWNER_USER, xdr_text_of("4294967296")),
	                  NFSC_ID_UNKNOWN);
	ck_assert_uint_eq(owners_to_id(&owners, OWNER_USER, xdr_text_of("@example.org")),
	                  NFSC_ID_UNKNOWN);
	ck_assert_uint_eq(owners_to_id(&owners, OWNER_USER, (name4){.bytes = "root\0x", .size = 6}),
	                  NFSC_ID_UNKNOWN);
	owners_from_id(&owners, OWNER_USER, 0, true, text);
	ck_assert_str_eq(text, "root@example.org");
	owners_from_id(&owners, OWNER_USER, 0, false, text);
	ck_assert_str_eq(text, "0");
	owners_destroy(&owners);
}

START_TEST(the_acl_of_a_mode_restates_that_mode_and_no_other)
{
	for (uint32_t mode = 0; mode <= 0777; mode++) {
		nfsc_acl *acl = acl4_from_mode(mode, mode % 5 == 0);
		bool is_right = acl && acl4_restates_mode(acl, mode);

		for (uint32_t bit = 1; is_right && bit <= 0400; bit <<= 1)
			is_right = !acl4_restates_mode(acl, mode ^ bit);
		if (!is_right)
			ck_abort_msg("mode %03o", mode);
		free(acl);
	}
}

START_TEST(an_acl_that_says_more_than_the_mode_counts)
{
	const uint32_t file_inherit = 1, write_acl = 0x40000;
	nfsc_acl *acl = acl4_from_mode(0644, false);
	nfsc_ace *last = &acl->entries[acl->count - 1], plain = *last;

	last->flags = file_inherit;
	ck_assert(!acl4_restates_mode(acl, 0644));
	*last = plain;
	last->rights |= write_acl;
	ck_assert(!acl4_restates_mode(acl, 0644));
	*last = plain;
	acl->entries[acl->count++] = (nfsc_ace){.who = NFSC_ACE_USER, .id = 7, .rights = 1};
	ck_assert(!acl4_restates_mode(acl, 0644));
	free(acl);
}

TCase *rules_tests(void)
{
	TCase *tcase = tcase_create("rules");

	tcase_add_test(tcase, ranges_split_and_join_as_a_model_of_each_byte_does);
	tcase_add_test(tcase, owners_are_numbers_or_local_names_and_never_silently_nobody);
	tcase_add_test(tcase, the_acl_of_a_mode_restates_that_mode_and_no_other);
	tcase_add_test(tcase, an_acl_that_says_more_than_the_mode_counts);
	return tcase;
}
