lib_libcore_la_SOURCES += \
	lib/walk/dir.c \
	lib/walk/glob.c \
	lib/walk/lister.c lib/walk/lister.h \
	lib/walk/listing.c lib/walk/listing.h \
	lib/walk/page.c lib/walk/page.h \
	lib/walk/prefetch.c lib/walk/prefetch.h \
	lib/walk/rules.c lib/walk/rules.h \
	lib/walk/wildcard.c lib/walk/wildcard.h
