if HAVE_CHECK
check_PROGRAMS += tests/soak/test_soak
TESTS += tests/soak/test_soak
endif
tests_soak_test_soak_SOURCES = tests/soak/soak.h tests/soak/steps.c tests/soak/test_soak.c \
	tests/soak/usage.c tests/soak/usage.h
tests_soak_test_soak_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_soak_test_soak_LDADD = $(API_LIBS)

.PHONY: check-soak
check-soak: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) tests/server/nfs-test-server tests/soak/test_soak$(EXEEXT)
	$(AM_V_at)export SOAK_SECONDS=$${SOAK_SECONDS:-60}; \
	$(LOG_DRIVER) --test-name soak --log-file tests/soak/long.log --trs-file tests/soak/long.trs \
		-- tests/soak/test_soak$(EXEEXT)
	$(AM_V_at)grep '^NOTE: ' tests/soak/long.log && ! grep -q FAIL tests/soak/long.trs
CLEANFILES += tests/soak/long.log tests/soak/long.trs
