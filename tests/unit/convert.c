#include "unit.h"

#include "base/attrs.h"
#include "nfs3/convert.h"

#include <errno.h>

static const fattr3 sample = {NF3CHR,   04755,           3, 4, 5, 6, 7, {8, 9}, 10, 11, {12, 13},
                              {14, 15}, {UINT32_MAX, 17}};

START_TEST(each_attribute_reaches_its_field)
{
	nfsc_attrs attrs = attrs_from_wire(&sample);

	ck_assert(attrs.type == NFSC_TYPE_CHAR && attrs.mode == 04755 && attrs.nlink == 3);
	ck_assert(attrs.uid == 4 && attrs.gid == 5 && attrs.size == 6 && attrs.used == 7);
	ck_assert(attrs.major == 8 && attrs.minor == 9 && attrs.fsid == 10 && attrs.fileid == 11);
	ck_assert(time_compare(attrs.atime, (nfsc_time){12, 13}) == 0);
	ck_assert(time_compare(attrs.mtime, (nfsc_time){14, 15}) == 0);
	ck_assert(time_compare(attrs.ctime, (nfsc_time){UINT32_MAX, 17}) == 0);
}

START_TEST(impossible_attributes_are_tamed)
{
	fattr3 wire = {.type = 8, .mode = 040755, .size = UINT64_MAX, .mtime = {1, UINT32_MAX}};
	nfsc_attrs attrs = attrs_from_wire(&wire);

	ck_assert(attrs.type == 0 && attrs.mode == 0755 && attrs.size == INT64_MAX);
	ck_assert(attrs.mtime.seconds == 1 && attrs.mtime.nanoseconds < 1000000000);
}

START_TEST(what_a_server_left_out_is_zero)
{
	wcc_data wire = {{FALSE, {{1, {2, 3}, {4, 5}}}}, {FALSE, {sample}}};
	nfsc_nfs3_wcc wcc = wcc_from_wire(&wire);

	ck_assert(!wcc.has_before && wcc.size_before == 0 && wcc.after.type == 0);
	wire.before.present = wire.after.present = TRUE;
	wcc = wcc_from_wire(&wire);
	ck_assert(wcc.has_before && wcc.size_before == 1 && wcc.after.fileid == sample.fileid);
	ck_assert(wcc.mtime_before.seconds == 2 && wcc.ctime_before.nanoseconds == 5);
}

START_TEST(any_sign_of_change_but_a_read_spoils_a_match)
{
	nfsc_attrs before = attrs_from_wire(&sample),
		   after[] = {before, before, before, before, before};

	after[0].atime.seconds++;
	after[1].fileid++;
	after[2].size++;
	after[3].mtime.nanoseconds++;
	after[4].ctime.nanoseconds++;
	for (size_t i = 0; i < COUNT_OF(after); i++)
		ck_assert_int_eq(attrs_match(&before, &after[i]), i == 0);
	ck_assert(handle_equals(&(nfsc_handle){1, {7, 1}}, &(nfsc_handle){1, {7, 2}}));
	ck_assert(!handle_equals(&(nfsc_handle){1, {7}}, &(nfsc_handle){2, {7}}));
}

START_TEST(a_file_systems_figures_reach_their_fields)
{
	nfsc_space space = space_from_wire(&(FSSTAT3resok){.tbytes = 1, 2, 3, 4, 5, 6, 7});
	nfsc_limits limits =
		limits_from_wire(&(FSINFO3resok){.rtmax = 1, 2, 3, 4, 5, 6, 7, 8, {9, 10}, 11});
	nfsc_pathconf conf = pathconf_from_wire(&(PATHCONF3resok){.linkmax = 1, 2, 7, 0, 0, 1});

	ck_assert(space.total_bytes == 1 && space.free_bytes == 2 && space.available_bytes == 3);
	ck_assert(space.total_files == 4 && space.available_files == 6 &&
	          space.steady_seconds == 7);
	ck_assert(limits.read_max == 1 && limits.write_max == 4 && limits.list_preferred == 7);
	ck_assert(limits.file_size_max == 8 && limits.time_delta.seconds == 9 &&
	          limits.properties == 11);
	ck_assert(conf.link_max == 1 && conf.name_max == 2 && conf.no_truncation == 1);
	ck_assert(!conf.chown_restricted && !conf.case_insensitive && conf.case_preserving);
}

START_TEST(a_change_sends_only_what_is_set)
{
	nfsc_change change = {NFSC_SET_GID | NFSC_SET_SIZE | NFSC_SET_ATIME_NOW | NFSC_SET_MTIME |
	                              NFSC_SET_IF_CTIME,
	                      0644,
	                      1,
	                      2,
	                      3,
	                      {-1, 0},
	                      {UINT32_MAX, 999999999},
	                      {6, 7},
	                      {0}};
	sattrguard3 guard;
	sattr3 wire;

	ck_assert_int_eq(change_to_wire(&change, &wire, &guard, NULL), 0);
	ck_assert(!wire.mode.set && !wire.uid.set && wire.gid.set && wire.size.set);
	ck_assert(wire.gid.set_uint32_u.value == 2 && wire.size.set_uint64_u.value == 3);
	ck_assert(wire.atime.how == SET_TO_SERVER_TIME && wire.mtime.how == SET_TO_CLIENT_TIME);
	ck_assert_uint_eq(wire.mtime.set_time_u.time.seconds, UINT32_MAX);
	ck_assert(guard.check && guard.sattrguard3_u.ctime.nseconds == 7);
	ck_assert_int_eq(change_to_wire(NULL, &wire, &guard, NULL), 0);
	ck_assert(!guard.check && !wire.size.set && wire.mtime.how == DONT_CHANGE);
}

START_TEST(a_change_that_does_not_fit_is_refused_and_never_wrapped)
{
	static const struct {
		int code;
		nfsc_change change;
	} cases[] = {
		{EOVERFLOW, {NFSC_SET_MTIME, .mtime = {-1, 0}}},
		{EOVERFLOW, {NFSC_SET_ATIME, .atime = {INT64_C(1) << 32, 0}}},
		{EINVAL, {NFSC_SET_MTIME, .mtime = {0, 1000000000}}},
		{EINVAL, {NFSC_SET_MTIME, .mtime = {0, -1}}},
		{EINVAL, {NFSC_SET_MODE, .mode = 0100644}},
		{EINVAL, {NFSC_SET_SIZE, .size = UINT64_MAX}},
		{EINVAL, {.set = NFSC_SET_MTIME | NFSC_SET_MTIME_NOW}},
		{EINVAL, {.set = NFSC_SET_IF_CTIME}},
		{EINVAL, {.set = 1 << 30}},
	};
	sattr3 wire;

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		ck_assert_int_eq(change_to_wire(&cases[i].change, &wire, NULL, NULL),
		                 -cases[i].code);
}

START_TEST(a_target_with_a_nul_is_refused)
{
	char target[XDR_PATH_MAX + 1];

	ck_assert_int_eq(target_from_wire((nfspath3){"../a/b", 4}, target, NULL), 0);
	ck_assert_str_eq(target, "../a");
	ck_assert_int_eq(target_from_wire((nfspath3){"a\0b", 3}, target, NULL), -EPROTO);
}

void add_convert_tests(Suite *suite)
{
	UNIT_ADD(suite, each_attribute_reaches_its_field, impossible_attributes_are_tamed,
	         what_a_server_left_out_is_zero, any_sign_of_change_but_a_read_spoils_a_match,
	         a_file_systems_figures_reach_their_fields, a_change_sends_only_what_is_set,
	         a_change_that_does_not_fit_is_refused_and_never_wrapped,
	         a_target_with_a_nul_is_refused);
}
