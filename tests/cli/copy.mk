COPY_TESTS = \
	tests/cli/test_compare.py \
	tests/cli/test_copy_file.py \
	tests/cli/test_copy_mirror.py \
	tests/cli/test_copy_report.py \
	tests/cli/test_copy_resume.py \
	tests/cli/test_copy_tree.py \
	tests/cli/test_recipes.py
TESTS += $(COPY_TESTS)
EXTRA_DIST += $(COPY_TESTS) tests/cli/copying.py
