lib_libcore_la_SOURCES += \
	lib/nfs3/acl.c lib/nfs3/acl.h \
	lib/nfs3/boundary.c \
	lib/nfs3/call.c lib/nfs3/call.h \
	lib/nfs3/convert.c lib/nfs3/convert.h \
	lib/nfs3/discover.c \
	lib/nfs3/mount.c lib/nfs3/mount.h \
	lib/nfs3/mounts.c lib/nfs3/mounts.h \
	lib/nfs3/open.c lib/nfs3/open.h \
	lib/nfs3/ops.c lib/nfs3/ops.h \
	lib/nfs3/report.c \
	lib/nfs3/server.c lib/nfs3/server.h \
	lib/nfs3/status.c lib/nfs3/status.h \
	lib/nfs3/transfer.c lib/nfs3/transfer.h
