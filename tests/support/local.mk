FIXTURE_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests/support $(CHECK_CFLAGS)
FIXTURE_LIBS = tests/support/libfixture.la libnfsclient.la $(CHECK_LIBS)

if HAVE_CHECK
check_LTLIBRARIES += tests/support/libfixture.la
else
TESTS += tests/support/test_without_check.py
endif
tests_support_libfixture_la_SOURCES = tests/support/fixture.c tests/support/fixture.h \
	tests/support/fixture_private.h tests/support/fixture_server.c
tests_support_libfixture_la_CPPFLAGS = $(FIXTURE_CPPFLAGS) \
	-DTEST_SERVER='"$(abs_builddir)/tests/server/nfs-test-server"'

SUPPORT_TESTS = tests/support/test_driver.py tests/support/test_layers.py
TESTS += $(SUPPORT_TESTS)
EXTRA_DIST += $(SUPPORT_TESTS) tests/support/acls.py tests/support/driver.py tests/support/harness.py \
	tests/support/mounted.py tests/support/python_manual.py tests/support/server.py tests/support/test_without_check.py tests/support/waiting.py \
	tests/support/xdr.py
