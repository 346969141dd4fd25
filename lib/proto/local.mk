lib_libcore_la_SOURCES += \
	lib/proto/acl.c lib/proto/acl.h \
	lib/proto/acl4.c lib/proto/acl4.h \
	lib/proto/answer.c \
	lib/proto/budget.h \
	lib/proto/change.c lib/proto/change.h \
	lib/proto/exports.c lib/proto/exports.h \
	lib/proto/flow.c lib/proto/flow.h \
	lib/proto/hints.c lib/proto/hints.h \
	lib/proto/open.c lib/proto/open.h \
	lib/proto/proto.h \
	lib/proto/replay.c lib/proto/replay.h \
	lib/proto/route.c lib/proto/route.h \
	lib/proto/transfer.c lib/proto/transfer.h
