lib_libcore_la_SOURCES += \
	lib/file/extents.c \
	lib/file/file.c lib/file/file.h \
	lib/file/io.c \
	lib/file/iovec.c lib/file/iovec.h \
	lib/file/lock.c \
	lib/file/open.c \
	lib/file/original.c lib/file/original.h \
	lib/file/pieces.c lib/file/pieces.h \
	lib/file/reader.c lib/file/reader.h \
	lib/file/shared.c lib/file/shared.h \
	lib/file/table.c \
	lib/file/tend.c lib/file/tend.h \
	lib/file/window.c lib/file/window.h \
	lib/file/write_calls.c \
	lib/file/writer.c lib/file/writer.h
