# One make for the whole tree: each folder's local.mk adds to these.
ACLOCAL_AMFLAGS = -I build-aux/autotools
AM_CPPFLAGS = -include config.h -I$(srcdir)/include
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)

bin_PROGRAMS =
check_PROGRAMS =
noinst_PROGRAMS =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE docs/architecture.md docs/performance.md docs/performance.svg
TESTS =

include lib/local.mk
include cli/local.mk
include examples/local.mk
include man/local.mk
include tests/local.mk
include bench/local.mk
