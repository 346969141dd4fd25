nfscp_CPPFLAGS = $(AM_CPPFLAGS) $(TOOLS_CFLAGS)
nfscp_LDADD = $(TREE_LIBS)
nfscp_SOURCES = \
	cli/nfscp/apply.c \
	cli/nfscp/backlog.c cli/nfscp/backlog.h \
	cli/nfscp/check.c cli/nfscp/check.h \
	cli/nfscp/claim.c cli/nfscp/claim.h \
	cli/nfscp/decide.c cli/nfscp/decide.h \
	cli/nfscp/destination.c cli/nfscp/destination.h \
	cli/nfscp/entry.c cli/nfscp/entry.h \
	cli/nfscp/feed.c cli/nfscp/feed.h \
	cli/nfscp/file.c cli/nfscp/file.h \
	cli/nfscp/flush.c cli/nfscp/flush.h \
	cli/nfscp/folder.c cli/nfscp/folder.h \
	cli/nfscp/folder_change.c \
	cli/nfscp/halt.c cli/nfscp/halt.h \
	cli/nfscp/hash.h \
	cli/nfscp/links.c cli/nfscp/links.h \
	cli/nfscp/listing.c cli/nfscp/listing.h \
	cli/nfscp/main.c \
	cli/nfscp/metadata.c cli/nfscp/metadata.h \
	cli/nfscp/outcome.c cli/nfscp/outcome.h \
	cli/nfscp/overlap.c cli/nfscp/overlap.h \
	cli/nfscp/partial.c cli/nfscp/partial.h \
	cli/nfscp/passes.c cli/nfscp/passes.h \
	cli/nfscp/picks.c cli/nfscp/picks.h \
	cli/nfscp/pool.c cli/nfscp/pool.h \
	cli/nfscp/progress.c cli/nfscp/progress.h \
	cli/nfscp/prune.c cli/nfscp/prune.h \
	cli/nfscp/pump.c cli/nfscp/pump.h \
	cli/nfscp/resume.c cli/nfscp/resume.h \
	cli/nfscp/settings.c cli/nfscp/settings.h \
	cli/nfscp/sources.c cli/nfscp/sources.h \
	cli/nfscp/special.c cli/nfscp/special.h \
	cli/nfscp/stage.c cli/nfscp/stage.h \
	cli/nfscp/start.c cli/nfscp/start.h \
	cli/nfscp/task.c cli/nfscp/task.h \
	cli/nfscp/wanted.c cli/nfscp/wanted.h
