# libcore is the library with all its symbols, for the tests that reach inside it. Those compile
# with LIB_CPPFLAGS.
LIB_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/lib -Ilib $(TIRPC_SYSTEM_CFLAGS) $(OPENSSL_CFLAGS) \
	$(GSS_CFLAGS)

noinst_LTLIBRARIES += lib/libcore.la lib/libcodecs.la
lib_libcore_la_CPPFLAGS = $(LIB_CPPFLAGS)
lib_libcore_la_LIBADD = lib/libcodecs.la $(TIRPC_LIBS) $(OPENSSL_LIBS) $(GSS_LIBS)
lib_libcore_la_SOURCES = \
	lib/base/arena.c lib/base/arena.h lib/base/bell.c lib/base/bell.h lib/base/buffer.c \
	lib/base/buffer.h lib/base/clock.c lib/base/clock.h lib/base/error.c lib/base/error.h \
	lib/base/escape.c lib/base/event.c lib/base/event.h lib/base/hash.c lib/base/hash.h \
	lib/base/list.c lib/base/list.h lib/base/log.c lib/base/log.h lib/base/macros.h \
	lib/base/number.c lib/base/number.h lib/base/owner.c lib/base/owner.h lib/base/pool.c \
	lib/base/pool.h lib/base/set.c lib/base/set.h lib/base/vector.c lib/base/vector.h \
	lib/base/utf8.c lib/base/utf8.h lib/base/version.c \
	lib/xdr/fattr3.c lib/xdr/fields.c lib/xdr/fields.h \
	lib/rpc/address.c lib/rpc/address.h lib/rpc/call.c lib/rpc/call.h lib/rpc/channel.c \
	lib/rpc/credential.c lib/rpc/credential.h lib/rpc/dial.c lib/rpc/engine.c lib/rpc/engine.h \
	lib/rpc/gss.h lib/rpc/manager.c lib/rpc/message.c lib/rpc/message.h lib/rpc/record.c \
	lib/rpc/record.h lib/rpc/reply.c lib/rpc/retry.c lib/rpc/rpcbind.c lib/rpc/settings.h \
	lib/rpc/socket.c lib/rpc/socket.h lib/rpc/stream.c lib/rpc/stream.h lib/rpc/tls.c \
	lib/rpc/tls.h lib/rpc/tls_error.c lib/rpc/tls_error.h lib/rpc/tls_probe.c \
	lib/rpc/tls_probe.h lib/rpc/transfer.c \
	lib/nfs/acl.c lib/nfs/acl.h \
	lib/nfs/call.c lib/nfs/call.h lib/nfs/convert.c lib/nfs/convert.h lib/nfs/mount.c \
	lib/nfs/mount.h lib/nfs/server.c lib/nfs/server.h lib/nfs/status.c lib/nfs/status.h \
	lib/fs/acl.c lib/fs/boundary.c lib/fs/boundary.h \
	lib/fs/attrs.c lib/fs/attrs.h lib/fs/cache.c lib/fs/cache.h lib/fs/client.c \
	lib/fs/client.h lib/fs/diagnose.c lib/fs/dir.c \
	lib/fs/exports.c lib/fs/exports.h lib/fs/file.c lib/fs/file.h lib/fs/flow.c lib/fs/flow.h \
	lib/fs/gaps.c lib/fs/gaps.h lib/fs/glob.c lib/fs/io.c lib/fs/iovec.c lib/fs/iovec.h \
	lib/fs/lister.c lib/fs/lister.h lib/fs/listing.c lib/fs/listing.h lib/fs/location.c \
	lib/fs/location.h lib/fs/loop.c lib/fs/make.c lib/fs/mounts.c lib/fs/mounts.h \
	lib/fs/names.c lib/fs/node.c lib/fs/node.h lib/fs/open.c lib/fs/operation.c \
	lib/fs/operation.h lib/fs/option_table.c lib/fs/option_table.h lib/fs/options.c \
	lib/fs/options.h lib/fs/path.c lib/fs/path.h lib/fs/percent.c lib/fs/percent.h \
	lib/fs/pieces.c lib/fs/pieces.h lib/fs/prefetch.c lib/fs/prefetch.h lib/fs/procedures.c \
	lib/fs/query.c lib/fs/reader.c lib/fs/reader.h lib/fs/resolve.c lib/fs/resolve.h \
	lib/fs/rules.c lib/fs/rules.h lib/fs/session.c lib/fs/session.h lib/fs/sizes.c \
	lib/fs/sizes.h lib/fs/wildcard.c lib/fs/wildcard.h lib/fs/window.c lib/fs/window.h \
	lib/fs/write_pump.c lib/fs/writer.c lib/fs/writer.h lib/fs/written.c lib/fs/written.h

include lib/rpc/gss.mk

# rpcgen builds a header's guard from the name that it is given, so it runs beside its input.
RPC_DEFINITIONS = lib/xdr/mount3.x lib/xdr/nfs3.x lib/xdr/nfsacl3.x
RPC_INCLUDES = lib/xdr/mount3_x.h lib/xdr/nfs3_x.h lib/xdr/nfsacl3_x.h
RPC_CODECS = lib/xdr/mount3_x.c lib/xdr/nfs3_x.c lib/xdr/nfsacl3_x.c
nodist_lib_libcodecs_la_SOURCES = $(RPC_INCLUDES) $(RPC_CODECS)
lib_libcodecs_la_CPPFLAGS = $(LIB_CPPFLAGS)
lib_libcodecs_la_CFLAGS = -std=c11
BUILT_SOURCES += $(RPC_INCLUDES)
CLEANFILES += $(RPC_INCLUDES) $(RPC_CODECS)

$(RPC_INCLUDES): lib/xdr/%_x.h: lib/xdr/%.x
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	(cd $(srcdir)/lib/xdr && $(RPCGEN) -h $*.x) >$@.new && mv $@.new $@

$(RPC_CODECS): lib/xdr/%_x.c: lib/xdr/%.x
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	(cd $(srcdir)/lib/xdr && $(RPCGEN) -i 0 -c $*.x) >$@.new && \
	sed 's|"$*\.h"|"xdr/$*_x.h"|' $@.new >$@ && rm $@.new

# A release that adds functions adds one to the first and the last number, and zeroes the second.
# Any other adds one to the second.
VERSION_INFO = 2:0:1

lib_LTLIBRARIES = libnfsclient.la
libnfsclient_la_SOURCES =
libnfsclient_la_LIBADD = lib/libcore.la
libnfsclient_la_LINK = CC='$(CC) $(filter -m% -flto%,$(CFLAGS)) $(FINISH_LTO)' \
	AR='$(AR)' OBJCOPY='$(OBJCOPY)' \
	$(srcdir)/build-aux/seal-archive .libs/libnfsclient.a \
	$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CCLD) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ \
	-version-info $(VERSION_INFO) -no-undefined \
	-Wl,--version-script=$(srcdir)/lib/libnfsclient.map
EXTRA_libnfsclient_la_DEPENDENCIES = lib/libnfsclient.map

include_HEADERS = include/nfsclient.h
protocolincludedir = $(includedir)/nfsclient
protocolinclude_HEADERS = include/nfsclient/nfs3.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = libnfsclient.pc
EXTRA_DIST += $(RPC_DEFINITIONS) lib/libnfsclient.map build-aux/seal-archive
