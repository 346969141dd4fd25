if HAVE_GSSAPI
lib_libcore_la_SOURCES += lib/rpc/gss.c lib/rpc/gss_context.c lib/rpc/gss_context.h \
	lib/rpc/gss_error.c lib/rpc/gss_error.h lib/rpc/gss_message.c lib/rpc/gss_message.h \
	lib/rpc/gss_setup.c lib/rpc/gss_setup.h
else
lib_libcore_la_SOURCES += lib/rpc/gss_absent.c
endif
