FAULT_TESTS = tests/faults/test_retries.py tests/faults/test_chaos.py tests/faults/test_every_call.py \
	tests/faults/test_changes.py tests/faults/test_limits.py tests/faults/test_listings.py \
	tests/faults/test_advice.py \
	tests/faults/test_paths.py tests/faults/test_scarcity.py tests/faults/test_servers.py

TESTS += $(FAULT_TESTS)
EXTRA_DIST += docs/reliability.md $(FAULT_TESTS) tests/faults/faulty.py tests/faults/trial.py

if HAVE_CHECK
check_PROGRAMS += tests/faults/test_files tests/faults/test_waits
TESTS += tests/faults/test_files tests/faults/test_waits
endif
tests_faults_test_files_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_faults_test_files_LDADD = $(FIXTURE_LIBS)
tests_faults_test_waits_CPPFLAGS = $(LIB_CPPFLAGS) $(CHECK_CFLAGS)
tests_faults_test_waits_LDADD = lib/libcore.la $(CHECK_LIBS)
