lib_libcore_la_SOURCES += \
	lib/config/location.c lib/config/location.h \
	lib/config/option_table.c lib/config/option_table.h \
	lib/config/options.c lib/config/options.h
