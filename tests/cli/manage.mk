TESTS += tests/cli/test_inspect.py tests/cli/test_manage.py
EXTRA_DIST += tests/cli/test_inspect.py tests/cli/test_manage.py
