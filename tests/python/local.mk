PYTHON_TESTS = tests/python/test_client.py tests/python/test_filesystem.py \
	tests/python/test_manual.py tests/python/test_open.py tests/python/test_process.py

# They need Debian's Python and its packages, and no sanitizer, so "make check" leaves them out.
.PHONY: check-python check-ecosystem
check-python: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) tests/server/nfs-test-server python/site/built
	$(AM_V_at)$(WITH_PACKAGE) $(MAKE) $(AM_MAKEFLAGS) check-TESTS TESTS='$(PYTHON_TESTS)' \
		PY_LOG_DRIVER='$(PYTHON) -B $(srcdir)/tests/support/driver.py'

# With the newest fsspec, pandas, pyarrow and Dask: those of ECOSYSTEM_PYTHON, or else conda-forge's.
check-ecosystem: all
	$(AM_V_at)$(srcdir)/tests/python/ecosystem

EXTRA_DIST += $(PYTHON_TESTS) tests/python/abstract_suite.py tests/python/ecosystem \
	tests/python/with_ecosystem.py
