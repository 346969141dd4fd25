# One make for the whole tree: each directory's local.mk adds to these.
ACLOCAL_AMFLAGS = -I build-aux/autotools
AM_CPPFLAGS = -include config.h -I$(srcdir)/include -I$(srcdir)/lib
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)
if STATIC_TOOLS
AM_LDFLAGS = -all-static
endif

bin_PROGRAMS =
check_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE NEWS.md
TESTS =

include lib/local.mk
include cli/local.mk
include cli/completions/local.mk
include python/local.mk
include examples/local.mk
include man/local.mk
include docs/local.mk
include tests/local.mk
include tests/install/local.mk
include bench/local.mk
include build-aux/local.mk

if !CAN_TEST
$(if $(filter check% bench% tests/%,$(MAKECMDGOALS)),$(error The tests and the benchmark need Linux))
endif
