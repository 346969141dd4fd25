# The targets take main from replay.c, unless FUZZ_LDFLAGS brings libFuzzer's.
check_LTLIBRARIES += tests/fuzz/libfuzz.la
tests_fuzz_libfuzz_la_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h tests/fuzz/replay.c
FUZZ_LIBS = tests/fuzz/libfuzz.la lib/libcore.la

check_PROGRAMS += tests/fuzz/record
tests_fuzz_record_CPPFLAGS = $(LIB_CPPFLAGS)
tests_fuzz_record_LDFLAGS = $(FUZZ_LDFLAGS)
tests_fuzz_record_LDADD = $(FUZZ_LIBS)

check_PROGRAMS += tests/fuzz/reply
tests_fuzz_reply_SOURCES = tests/fuzz/reply.c tests/fuzz/reply.h tests/fuzz/reply_acl.c \
	tests/fuzz/reply_nfs.c \
	tests/fuzz/reply_setup.c
tests_fuzz_reply_CPPFLAGS = $(LIB_CPPFLAGS)
tests_fuzz_reply_LDFLAGS = $(FUZZ_LDFLAGS) \
	-Wl,--wrap=rpc_call_start,--wrap=rpc_call_detached,--wrap=engine_start
tests_fuzz_reply_LDADD = $(FUZZ_LIBS)

check_PROGRAMS += tests/fuzz/compound
tests_fuzz_compound_CPPFLAGS = $(LIB_CPPFLAGS)
tests_fuzz_compound_LDFLAGS = $(FUZZ_LDFLAGS) -Wl,--wrap=rpc_call_start,--wrap=manager_wake
tests_fuzz_compound_LDADD = $(FUZZ_LIBS)

check_PROGRAMS += tests/fuzz/attributes
tests_fuzz_attributes_CPPFLAGS = $(LIB_CPPFLAGS)
tests_fuzz_attributes_LDFLAGS = $(FUZZ_LDFLAGS)
tests_fuzz_attributes_LDADD = $(FUZZ_LIBS)

check_PROGRAMS += tests/fuzz/client
tests_fuzz_client_SOURCES = tests/fuzz/client.c tests/fuzz/client.h tests/fuzz/client_files.c \
	tests/fuzz/client_server.c
tests_fuzz_client_CPPFLAGS = $(LIB_CPPFLAGS)
tests_fuzz_client_LDFLAGS = $(FUZZ_LDFLAGS)
tests_fuzz_client_LDADD = $(FUZZ_LIBS)

check_PROGRAMS += tests/fuzz/location
tests_fuzz_location_CPPFLAGS = $(LIB_CPPFLAGS)
tests_fuzz_location_LDFLAGS = $(FUZZ_LDFLAGS)
tests_fuzz_location_LDADD = $(FUZZ_LIBS)

check_PROGRAMS += tests/fuzz/glob
tests_fuzz_glob_CPPFLAGS = $(LIB_CPPFLAGS)
tests_fuzz_glob_LDFLAGS = $(FUZZ_LDFLAGS)
tests_fuzz_glob_LDADD = $(FUZZ_LIBS)

check_PROGRAMS += tests/fuzz/list
tests_fuzz_list_LDFLAGS = $(FUZZ_LDFLAGS) -Wl,--wrap=report_usage
tests_fuzz_list_LDADD = tests/fuzz/libfuzz.la $(CLI_LIBS)

check_PROGRAMS += tests/fuzz/resume
tests_fuzz_resume_LDFLAGS = $(FUZZ_LDFLAGS)
tests_fuzz_resume_LDADD = tests/fuzz/libfuzz.la $(COPY_LIBS)

TESTS += tests/fuzz/test_seeds.py
EXTRA_DIST += tests/fuzz/README.md tests/fuzz/run tests/fuzz/seeds.py tests/fuzz/seeds_nfs4.py \
	tests/fuzz/test_seeds.py
