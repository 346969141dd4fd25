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
	$(AM_V_at)$(MAKE) $(AM_MAKEFLAGS) $(check_LTLIBRARIES) $(check_PROGRAMS) python/site/built
	$(AM_V_at)$(WITH_PACKAGE) NFS_VERSIONS=$${NFS_VERSIONS:-3 4} $(srcdir)/tests/interop/run \
		$(INTEROP_FILES) $(INTEROP_TESTS) --nfs3 $(INTEROP_NFS3_TESTS) --nfs4 $(NFS4_FAULT_FILES)

.PHONY: check-nfs4-kerberos check-real-tree check-workloads
check-nfs4-kerberos: all
	$(AM_V_at)SERVERS=kerberos NFS_VERSIONS=4 $(srcdir)/tests/interop/run \
		$(srcdir)/tests/interop/kerberos_nfs4.py

check-real-tree: all
	$(AM_V_at)NFS_VERSIONS=3,4 $(srcdir)/tests/interop/run $(srcdir)/tests/interop/real_tree.py

# One server at a time, since each keeps all the processors busy.
check-workloads: all
	$(AM_V_at)status=0; for server in $${SERVERS:-ganesha knfsd}; do for version in $${NFS_VERSIONS:-3 4}; do \
		SERVERS=$$server NFS_VERSIONS=$$version $(srcdir)/tests/interop/run \
			$(srcdir)/tests/interop/workloads.py || status=1; done; done; exit $$status

clean-local: clean-interop
.PHONY: clean-interop
clean-interop:
	rm -rf tests/interop/logs

EXTRA_DIST += $(INTEROP_FILES) tests/interop/kerberos_nfs4.py tests/interop/knfsd-init \
	tests/interop/launcher.sh tests/interop/real_tree.py tests/interop/run \
	tests/interop/with-ganesha tests/interop/with-knfsd tests/support/real.py \
	tests/interop/workloads.py tests/support/sample.py
