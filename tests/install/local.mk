INSTALL_TESTS = tests/install/test_debian.py tests/install/test_static.py tests/install/test_wheel.py

# Each builds the tarball anew, so "make check" leaves them out.
.PHONY: check-install
check-install: all dist
	$(AM_V_at)NFSC_TARBALL='$(abs_builddir)/$(TARBALL)' \
		$(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(INSTALL_TESTS)'

EXTRA_DIST += $(INSTALL_TESTS) tests/install/installed.py
