lib_libcore_la_SOURCES += \
	lib/proto/flow.c lib/proto/flow.h \
	lib/proto/transfer.h
