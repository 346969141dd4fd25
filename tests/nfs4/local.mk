if HAVE_CHECK
check_PROGRAMS += tests/nfs4/test_logic
TESTS += tests/nfs4/test_logic
endif

tests_nfs4_test_logic_SOURCES = tests/nfs4/logic.c tests/nfs4/logic.h tests/nfs4/rules.c \
	tests/nfs4/sequence.c tests/nfs4/wire.c
tests_nfs4_test_logic_CPPFLAGS = $(LIB_CPPFLAGS) $(CHECK_CFLAGS)
tests_nfs4_test_logic_LDADD = lib/libcore.la $(CHECK_LIBS)
