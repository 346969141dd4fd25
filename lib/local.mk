# libcore is the library with all its symbols, for the tests that reach inside it. Those compile
# with LIB_CPPFLAGS.
LIB_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/lib -Ilib $(TIRPC_SYSTEM_CFLAGS) $(OPENSSL_CFLAGS) \
	$(GSS_CFLAGS)

noinst_LTLIBRARIES += lib/libcore.la lib/libcodecs.la
lib_libcore_la_CPPFLAGS = $(LIB_CPPFLAGS)
lib_libcore_la_LIBADD = lib/libcodecs.la $(TIRPC_LIBS) $(OPENSSL_LIBS) $(GSS_LIBS)
lib_libcore_la_SOURCES =

include lib/base/local.mk
include lib/xdr/local.mk
include lib/rpc/local.mk
include lib/rpc/tls/local.mk
include lib/proto/local.mk
include lib/nfs3/local.mk
include lib/nfs4/local.mk
include lib/config/local.mk
include lib/client/local.mk
include lib/names/local.mk
include lib/file/local.mk
include lib/walk/local.mk
include lib/api/local.mk
include lib/rpc/gss/local.mk

# rpcgen builds a header's guard from the name that it is given, so it runs beside its input.
RPC_DEFINITIONS = lib/xdr/mount3.x lib/xdr/nfs3.x lib/xdr/nfs4.x lib/xdr/nfsacl3.x
RPC_INCLUDES = lib/xdr/mount3_x.h lib/xdr/nfs3_x.h lib/xdr/nfs4_x.h lib/xdr/nfsacl3_x.h
RPC_CODECS = lib/xdr/mount3_x.c lib/xdr/nfs3_x.c lib/xdr/nfs4_x.c lib/xdr/nfsacl3_x.c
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
# nodelete: a thread that waits for a name look-up may outlive nfsc_free, and so dlclose.
libnfsclient_la_LINK = CC='$(CC) $(filter -m% -flto%,$(CFLAGS)) $(FINISH_LTO)' \
	AR='$(AR)' OBJCOPY='$(OBJCOPY)' \
	$(srcdir)/build-aux/seal-archive .libs/libnfsclient.a \
	$(LIBTOOL) $(AM_V_lt) --tag=CC --mode=link $(CCLD) $(AM_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ \
	-version-info $(VERSION_INFO) -no-undefined -Wl,-z,nodelete \
	-Wl,--version-script=$(srcdir)/lib/libnfsclient.map
EXTRA_libnfsclient_la_DEPENDENCIES = lib/libnfsclient.map

include_HEADERS = include/nfsclient.h
protocolincludedir = $(includedir)/nfsclient
protocolinclude_HEADERS = include/nfsclient/nfs3.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = libnfsclient.pc
EXTRA_DIST += $(RPC_DEFINITIONS) lib/libnfsclient.map build-aux/seal-archive
