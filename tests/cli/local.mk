CLI_TESTS = \
	tests/cli/test_acl.py \
	tests/cli/test_choice.py \
	tests/cli/test_compare.py \
	tests/cli/test_conventions.py \
	tests/cli/test_copy_file.py \
	tests/cli/test_copy_mirror.py \
	tests/cli/test_copy_report.py \
	tests/cli/test_copy_resume.py \
	tests/cli/test_copy_tree.py \
	tests/cli/test_filters.py \
	tests/cli/test_habits.py \
	tests/cli/test_inspect.py \
	tests/cli/test_manage.py \
	tests/cli/test_nfscat.py \
	tests/cli/test_nfsls.py \
	tests/cli/test_recipes.py \
	tests/cli/test_report.py
TESTS += $(CLI_TESTS)
EXTRA_DIST += $(CLI_TESTS) tests/cli/copying.py
