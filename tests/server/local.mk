check_PROGRAMS += tests/server/nfs-test-server
tests_server_nfs_test_server_SOURCES = \
	tests/server/acl.c tests/server/attributes.c tests/server/cache.c tests/server/chaos.c \
	tests/server/connection.c tests/server/data.c tests/server/decode.c \
	tests/server/dispatch.c tests/server/exports.c tests/server/files.h \
	tests/server/limits.c tests/server/listeners.c tests/server/listing.c tests/server/log.c \
	tests/server/main.c tests/server/mount.c tests/server/names.c tests/server/net.h \
	tests/server/nodes.c tests/server/procedures.c tests/server/protocol.c \
	tests/server/protocol.h tests/server/reply.c tests/server/rpcbind.c tests/server/rules.c \
	tests/server/rules.h tests/server/server.h tests/server/setattr.c tests/server/spelling.c \
	tests/server/transport.c tests/server/unstable.c tests/server/wire.c tests/server/wire.h \
	tests/server/tls.c tests/server/tls.h
tests_server_nfs_test_server_CPPFLAGS = $(AM_CPPFLAGS) $(OPENSSL_CFLAGS)
tests_server_nfs_test_server_LDADD = $(OPENSSL_LIBS)
EXTRA_DIST += tests/server/README.md

TESTS += tests/server/test_file_systems.py tests/server/test_server.py
EXTRA_DIST += tests/server/raw.py tests/server/test_file_systems.py tests/server/test_server.py
