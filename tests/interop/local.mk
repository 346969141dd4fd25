INTEROP_FILES = $(srcdir)/tests/interop/test_*.py

# with-knfsd compiles its own copy. This one puts the file before the compiler's warnings and the lint.
check_LTLIBRARIES += tests/interop/libxstate.la
tests_interop_libxstate_la_SOURCES = tests/interop/uml-xstate.c

# SERVERS picks the servers, NFS_VERSIONS their versions, and CASES the Python cases.
.PHONY: check-interop
check-interop: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) $(check_LTLIBRARIES) $(check_PROGRAMS)
	$(AM_V_at)$(srcdir)/tests/interop/run $(INTEROP_FILES) $(INTEROP_TESTS)

clean-local: clean-interop
.PHONY: clean-interop
clean-interop:
	rm -rf tests/interop/logs

EXTRA_DIST += $(INTEROP_FILES) tests/interop/knfsd-init tests/interop/launcher.sh \
	tests/interop/run tests/interop/with-ganesha tests/interop/with-knfsd tests/support/real.py \
	tests/support/sample.py
