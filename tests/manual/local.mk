MANUAL_TESTS = tests/manual/test_completion.py tests/manual/test_flags.py tests/manual/test_pages.py
TESTS += $(MANUAL_TESTS)
EXTRA_DIST += $(MANUAL_TESTS) tests/manual/getopt_spy.c tests/manual/shells.py
