# The slowest come first.
FAULT_TESTS = \
	tests/faults/test_retries.py tests/faults/test_chaos.py tests/faults/test_every_call.py \
	tests/faults/test_advice.py tests/faults/test_ends.py tests/faults/test_limits.py \
	tests/faults/test_listings.py tests/faults/test_paths.py tests/faults/test_replays.py \
	tests/faults/test_long_link.py \
	tests/faults/test_scarcity.py tests/faults/test_servers.py tests/faults/test_stale.py \
	tests/faults/test_uploads.py

TESTS += $(FAULT_TESTS)
EXTRA_DIST += docs/reliability.md $(FAULT_TESTS) tests/faults/faulty.py tests/faults/trial.py

if HAVE_CHECK
check_PROGRAMS += tests/faults/test_allocations
TESTS += tests/faults/test_allocations
endif
tests_faults_test_allocations_SOURCES = tests/faults/test_allocations.c tests/faults/shortage.c \
	tests/faults/shortage.h
tests_faults_test_allocations_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_faults_test_allocations_LDADD = tests/support/libfixture.la lib/libcore.la $(CHECK_LIBS)
tests_faults_test_allocations_LDFLAGS = \
	-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free \
	-Wl,--wrap=reallocarray,--wrap=strdup,--wrap=strndup,--wrap=pthread_create,--wrap=pthread_join
