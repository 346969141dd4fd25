MOUNT_TESTS = tests/mount/test_files.py tests/mount/test_life.py tests/mount/test_outages.py \
	tests/mount/test_users.py
EXTRA_DIST += $(MOUNT_TESTS)

if HAVE_FUSE
TESTS += $(MOUNT_TESTS)
if HAVE_CHECK
check_PROGRAMS += tests/mount/test_mount_model
TESTS += tests/mount/test_mount_model
INTEROP_TESTS += tests/mount/test_mount_model
endif
endif

tests_mount_test_mount_model_SOURCES = tests/mount/test_model.c tests/mount/system_calls.c \
	tests/mount/system_calls.h
tests_mount_test_mount_model_CPPFLAGS = $(FIXTURE_CPPFLAGS) -I$(srcdir)/tests/api \
	-DNFSMOUNT='"$(abs_builddir)/nfsmount"'
tests_mount_test_mount_model_LDADD = $(API_LIBS)
