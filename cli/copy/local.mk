# The copier, as an engine that nfscp drives.
COPY_LIBS = cli/copy/libcopy.la $(TREE_LIBS)
noinst_LTLIBRARIES += cli/copy/libcopy.la
cli_copy_libcopy_la_CPPFLAGS = $(AM_CPPFLAGS) $(TOOLS_CFLAGS)
cli_copy_libcopy_la_SOURCES = \
	cli/copy/claim.c \
	cli/copy/copier.c cli/copy/copier.h \
	cli/copy/directory.c cli/copy/directory.h \
	cli/copy/directory_change.c \
	cli/copy/entry.c cli/copy/entry.h \
	cli/copy/items.c \
	cli/copy/moves.c cli/copy/moves.h \
	cli/copy/passes.c \
	cli/copy/prune.c cli/copy/prune.h \
	cli/copy/scan.c cli/copy/scan.h \
	cli/copy/sources.c \
	cli/copy/stage.c cli/copy/stage.h \
	cli/copy/start.c cli/copy/start.h \
	cli/copy/core/aside.c cli/copy/core/aside.h \
	cli/copy/core/backup.c cli/copy/core/backup.h \
	cli/copy/core/context.c cli/copy/core/context.h \
	cli/copy/core/destination.c cli/copy/core/destination.h \
	cli/copy/core/events.h \
	cli/copy/core/listing.c cli/copy/core/listing.h \
	cli/copy/core/outcome.c cli/copy/core/outcome.h \
	cli/copy/core/overlap.c cli/copy/core/overlap.h \
	cli/copy/core/partial.c \
	cli/copy/core/settings.h \
	cli/copy/core/task.c cli/copy/core/task.h \
	cli/copy/metadata/apply.c \
	cli/copy/metadata/decide.c \
	cli/copy/metadata/extended.c cli/copy/metadata/extended.h \
	cli/copy/metadata/metadata.c cli/copy/metadata/metadata.h \
	cli/copy/metadata/wanted.c cli/copy/metadata/wanted.h \
	cli/copy/transfer/check.c \
	cli/copy/transfer/file.c cli/copy/transfer/file.h \
	cli/copy/transfer/flush.c cli/copy/transfer/flush.h \
	cli/copy/transfer/links.c cli/copy/transfer/links.h \
	cli/copy/transfer/reference.c cli/copy/transfer/reference.h \
	cli/copy/transfer/resume.c cli/copy/transfer/resume.h \
	cli/copy/transfer/special.c \
	cli/copy/transfer/transfer.c cli/copy/transfer/transfer.h
