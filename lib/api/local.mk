lib_libcore_la_SOURCES += \
	lib/api/diagnose.c \
	lib/api/interrupt.c \
	lib/api/loop.c \
	lib/api/nfs3.c
