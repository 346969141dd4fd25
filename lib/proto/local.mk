lib_libcore_la_SOURCES += \
	lib/proto/answer.c \
	lib/proto/attrs.c lib/proto/attrs.h \
	lib/proto/budget.h \
	lib/proto/flow.c lib/proto/flow.h \
	lib/proto/proto.h \
	lib/proto/route.c lib/proto/route.h \
	lib/proto/transfer.c lib/proto/transfer.h
