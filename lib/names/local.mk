lib_libcore_la_SOURCES += \
	lib/names/acl.c \
	lib/names/attrs.c lib/names/attrs.h \
	lib/names/make.c lib/names/make.h \
	lib/names/names.c \
	lib/names/operation.c lib/names/operation.h \
	lib/names/query.c \
	lib/names/resolve.c lib/names/resolve.h \
	lib/names/stale.c lib/names/stale.h \
	lib/names/xattr.c
