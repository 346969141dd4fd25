if HAVE_GSSAPI
lib_libcore_la_SOURCES += lib/rpc/gss/gss.c lib/rpc/gss/context.c lib/rpc/gss/context.h \
	lib/rpc/gss/error.c lib/rpc/gss/error.h lib/rpc/gss/message.c lib/rpc/gss/message.h \
	lib/rpc/gss/setup.c lib/rpc/gss/setup.h lib/rpc/gss/work.c lib/rpc/gss/work.h
else
lib_libcore_la_SOURCES += lib/rpc/gss/absent.c
endif
