# Tests are Python files and Check programs; support/driver.py counts each of their cases.
TEST_EXTENSIONS = .py
LOG_DRIVER = python3 -B $(srcdir)/tests/support/driver.py
PY_LOG_DRIVER = $(LOG_DRIVER)
AM_TESTS_ENVIRONMENT = export NFSC_BUILD='$(abs_builddir)' CASES='$(CASES)';

# The Check programs that check-interop also runs on the real servers.
INTEROP_TESTS =

# Those that work the threads hardest. CI has time to run only these under ThreadSanitizer.
THREADED_TESTS = $(API_ON_ANY_SERVER) $(API_ON_TEST_SERVER) $(MOUNT_TESTS) tests/mount/test_mount_model \
	tests/unit/test_unit tests/unit/test_engine tests/soak/test_soak tests/faults/test_chaos.py \
	tests/faults/test_long_link.py tests/cli/test_copy_tree.py tests/cli/test_copy_mirror.py \
	tests/safety/test_moves.py tests/security/test_tls.py

EXTRA_DIST += run build-aux/check-layers build-aux/demo build-aux/install-packages build-aux/lint \
	build-aux/packages build-aux/python.cfg build-aux/tsan.supp

include tests/support/local.mk
include tests/server/local.mk
include tests/unit/local.mk
include tests/nfs4/local.mk
include tests/api/local.mk
include tests/cli/local.mk
include tests/mount/local.mk
include tests/python/local.mk
include tests/manual/local.mk
include tests/faults/local.mk
include tests/safety/local.mk
include tests/soak/local.mk
include tests/fuzz/local.mk
include tests/security/local.mk
include tests/interop/local.mk
