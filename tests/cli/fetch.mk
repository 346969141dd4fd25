TESTS += tests/cli/test_conventions.py tests/cli/test_nfscat.py tests/cli/test_nfsls.py
EXTRA_DIST += tests/cli/test_conventions.py tests/cli/test_nfscat.py tests/cli/test_nfsls.py
