lib_libcore_la_SOURCES += \
	lib/xdr/fattr3.c \
	lib/xdr/fields.c lib/xdr/fields.h \
	lib/xdr/nfs4_fields.c lib/xdr/nfs4_fields.h
