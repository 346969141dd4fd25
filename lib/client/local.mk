lib_libcore_la_SOURCES += \
	lib/client/cache.c lib/client/cache.h \
	lib/client/client.c lib/client/client.h \
	lib/client/node.c lib/client/node.h \
	lib/client/roots.c lib/client/roots.h \
	lib/client/server.c lib/client/server.h \
	lib/client/version.c lib/client/version.h \
	lib/client/writers.c lib/client/writers.h
