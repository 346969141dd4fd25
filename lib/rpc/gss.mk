lib_libcore_la_SOURCES += lib/rpc/gss_absent.c
