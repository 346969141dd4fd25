# The tools link libbase too, so it defines no public name: a static link would find that twice.
lib_libcore_la_SOURCES += lib/base/escape.c lib/base/public.c
lib_libcore_la_LIBADD += lib/base/libbase.la
noinst_LTLIBRARIES += lib/base/libbase.la
lib_base_libbase_la_SOURCES = \
	lib/base/arena.c lib/base/arena.h \
	lib/base/attrs.h \
	lib/base/buffer.c lib/base/buffer.h \
	lib/base/clock.c lib/base/clock.h \
	lib/base/error.c lib/base/error.h \
	lib/base/event.c lib/base/event.h \
	lib/base/fork_guard.c lib/base/fork_guard.h \
	lib/base/hash.c lib/base/hash.h \
	lib/base/interrupt.c lib/base/interrupt.h \
	lib/base/log.c lib/base/log.h \
	lib/base/macros.h \
	lib/base/number.c lib/base/number.h \
	lib/base/path.c lib/base/path.h \
	lib/base/percent.c lib/base/percent.h \
	lib/base/pool.c lib/base/pool.h \
	lib/base/queue.h \
	lib/base/set.c lib/base/set.h \
	lib/base/snapshots.h \
	lib/base/utf8.c lib/base/utf8.h \
	lib/base/vector.c lib/base/vector.h \
	lib/base/wakeup.c lib/base/wakeup.h
