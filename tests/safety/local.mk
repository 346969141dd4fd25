SAFETY_TESTS = \
	tests/safety/test_access.py \
	tests/safety/test_backups.py \
	tests/safety/test_bytes.py \
	tests/safety/test_choice.py \
	tests/safety/test_deletion.py \
	tests/safety/test_identity.py \
	tests/safety/test_like_rsync.py \
	tests/safety/test_moves.py \
	tests/safety/test_random_trees.py \
	tests/safety/test_steering.py
TESTS += $(SAFETY_TESTS)
EXTRA_DIST += $(SAFETY_TESTS) tests/safety/permissions.py tests/safety/random_tree.py tests/safety/routes.py

# tests/interop/test_safety.py preloads it. -rpath makes libtool build it as a shared library.
check_LTLIBRARIES += tests/safety/libflushspy.la
tests_safety_libflushspy_la_SOURCES = tests/safety/flush_spy.c
tests_safety_libflushspy_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default
tests_safety_libflushspy_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_safety_libflushspy_la_LIBADD = -ldl
