if HAVE_CHECK
check_PROGRAMS += tests/unit/test_unit tests/unit/test_engine
TESTS += tests/unit/test_unit tests/unit/test_engine
endif

tests_unit_test_unit_SOURCES = \
	tests/unit/unit.c tests/unit/unit.h tests/unit/cache.c tests/unit/containers.c \
	tests/unit/convert.c tests/unit/error.c tests/unit/escape.c tests/unit/flow.c \
	tests/unit/location.c tests/unit/message.c tests/unit/number.c tests/unit/options.c \
	tests/unit/path.c tests/unit/pieces.c tests/unit/pool.c tests/unit/record.c \
	tests/unit/retry.c tests/unit/rules.c tests/unit/xdr.c
tests_unit_test_unit_CPPFLAGS = $(LIB_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_test_unit_LDADD = lib/libcore.la $(CHECK_LIBS)
tests_unit_test_unit_LDFLAGS = -Wl,--wrap=clock_now

tests_unit_test_engine_SOURCES = tests/unit/engine.c
tests_unit_test_engine_CPPFLAGS = $(tests_unit_test_unit_CPPFLAGS)
tests_unit_test_engine_LDADD = $(tests_unit_test_unit_LDADD)
tests_unit_test_engine_LDFLAGS = -Wl,--wrap=getaddrinfo
