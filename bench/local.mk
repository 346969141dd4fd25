# bench/run builds these; as check programs, every tested build compiles them too.
BENCH_BINARIES = bench/bare-client bench/beside-idle bench/small-reads bench/stopwatch bench/with-latency
if HAVE_GSSAPI
BENCH_BINARIES += bench/cipher-rate
endif
check_PROGRAMS += $(BENCH_BINARIES)

bench_bare_client_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/tests/server
bench_bare_client_SOURCES = bench/bare_client.c bench/bare_rpc.c bench/bare_rpc.h \
	tests/server/wire.c tests/server/wire.h
bench_beside_idle_SOURCES = bench/beside_idle.c
bench_beside_idle_LDADD = libnfsclient.la
bench_beside_idle_LDFLAGS = -no-install
bench_cipher_rate_SOURCES = bench/cipher_rate.c
bench_cipher_rate_CPPFLAGS = $(AM_CPPFLAGS) $(GSS_CFLAGS)
bench_cipher_rate_LDADD = $(GSS_LIBS) -lkrb5 -lk5crypto
bench_small_reads_SOURCES = bench/small_reads.c
bench_small_reads_LDADD = libnfsclient.la
# Without libtool's wrapper script, which would be timed too.
bench_small_reads_LDFLAGS = -no-install
bench_stopwatch_SOURCES = bench/stopwatch.c
bench_with_latency_SOURCES = bench/with_latency.c

.PHONY: bench-programs
bench-programs: $(BENCH_BINARIES) tests/server/nfs-test-server

EXTRA_DIST += bench/chart.py bench/data.py bench/jobs.py bench/main.py bench/measure.py \
	bench/libnfs_peer.c bench/python_jobs.py bench/report.py bench/run bench/stage.py \
	bench/with-mount bench/with-test-server
