lib_libcore_la_SOURCES += \
	lib/client/boundary.c lib/client/boundary.h \
	lib/client/client.c lib/client/client.h \
	lib/client/exports.c lib/client/exports.h \
	lib/client/mounts.c lib/client/mounts.h \
	lib/client/server.c lib/client/server.h \
	lib/client/sizes.c lib/client/sizes.h
