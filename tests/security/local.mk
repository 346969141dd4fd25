TESTS += tests/security/test_tls.py tests/security/test_tunnel.py tests/security/test_unused.py

.PHONY: check-kerberos check-kernel-tls
check-kerberos: all
	$(AM_V_at)SERVERS=kerberos NFS_CLOCK_SKEW=2 $(srcdir)/tests/interop/run \
		$(srcdir)/tests/security/test_kerberos.py

check-kernel-tls: all
	$(AM_V_at)SERVERS=tls $(srcdir)/tests/interop/run $(srcdir)/tests/security/test_kernel_tls.py

EXTRA_DIST += tests/interop/make-tls-guest tests/interop/tls-init tests/interop/with-kerberos \
	tests/interop/with-tls tests/security/certificates.py tests/security/checks.py \
	tests/security/relay.py tests/security/test_kerberos.py tests/security/test_kernel_tls.py \
	tests/security/test_tls.py tests/security/test_tunnel.py tests/security/test_unused.py
EXTRA_DIST += docs/security.md
