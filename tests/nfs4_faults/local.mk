# They need a real server, so check-interop runs them, and check-nfs4-faults runs them alone.
NFS4_FAULT_FILES = $(srcdir)/tests/nfs4_faults/test_*.py

.PHONY: check-nfs4-faults
check-nfs4-faults: all
	$(AM_V_at)NFS_VERSIONS=4 $(srcdir)/tests/interop/run $(NFS4_FAULT_FILES)

EXTRA_DIST += $(NFS4_FAULT_FILES) tests/nfs4_faults/compound.py tests/nfs4_faults/faults.py \
	tests/nfs4_faults/relay.py tests/nfs4_faults/relayed.py
