lib_libcore_la_SOURCES += \
	lib/rpc/tls/error.c lib/rpc/tls/error.h \
	lib/rpc/tls/probe.c lib/rpc/tls/probe.h \
	lib/rpc/tls/tls.c lib/rpc/tls/tls.h
