INTEROP_FILES = $(srcdir)/tests/interop/test_*.py
# Those of INTEROP_TESTS that are about POSIX ACLs and the raw procedures.
INTEROP_NFS3_TESTS = tests/api/test_acls tests/api/test_procedures

include tests/nfs4_faults/local.mk

# with-knfsd compiles its own copy. This one puts the file before the compiler's warnings and the lint.
check_LTLIBRARIES += tests/interop/libxstate.la
tests_interop_libxstate_la_SOURCES = tests/interop/uml-xstate.c

# SERVERS picks the servers, NFS_VERSIONS their versions, and CASES the Python cases.
.PHONY: check-interop
check-interop: all
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) $(check_LTLIBRARIES) $(check_PROGRAMS)
	$(AM_V_at)NFS_VERSIONS=$${NFS_VERSIONS:-3 4} $(srcdir)/tests/interop/run \
		$(INTEROP_FILES) $(INTEROP_TESTS) --nfs3 $(INTEROP_NFS3_TESTS) --nfs4 $(NFS4_FAULT_FILES)

.PHONY: check-nfs4-kerberos check-real-tree
check-nfs4-kerberos: all
	$(AM_V_at)SERVERS=kerberos NFS_VERSIONS=4 $(srcdir)/tests/interop/run \
		$(srcdir)/tests/interop/kerberos_nfs4.py

check-real-tree: all
	$(AM_V_at)NFS_VERSIONS=3,4 $(srcdir)/tests/interop/run $(srcdir)/tests/interop/real_tree.py

clean-local: clean-interop
.PHONY: clean-interop
clean-interop:
	rm -rf tests/interop/logs

EXTRA_DIST += $(INTEROP_FILES) tests/interop/kerberos_nfs4.py tests/interop/knfsd-init \
	tests/interop/launcher.sh tests/interop/real_tree.py tests/interop/run \
	tests/interop/with-ganesha tests/interop/with-knfsd tests/support/real.py \
	tests/support/sample.py
