MANUAL_TESTS = tests/manual/test_completion.py
TESTS += $(MANUAL_TESTS)
EXTRA_DIST += $(MANUAL_TESTS) tests/manual/shells.py
