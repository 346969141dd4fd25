# What all the tools share.
CLI_LIBS = cli/common/libcommon.la libnfsclient.la
noinst_LTLIBRARIES += cli/common/libcommon.la
cli_common_libcommon_la_SOURCES = \
	cli/common/ahead.c cli/common/ahead.h \
	cli/common/attrs.c cli/common/attrs.h \
	cli/common/failure.c cli/common/failure.h \
	cli/common/flags.c cli/common/flags.h \
	cli/common/found.c cli/common/found.h \
	cli/common/item.c cli/common/item.h \
	cli/common/jobs.c cli/common/jobs.h \
	cli/common/json.c cli/common/json.h \
	cli/common/list.c cli/common/list.h \
	cli/common/memory.c cli/common/memory.h \
	cli/common/ordered.c cli/common/ordered.h \
	cli/common/output.c cli/common/output.h \
	cli/common/partial_name.c cli/common/partial_name.h \
	cli/common/path.c cli/common/path.h \
	cli/common/remote.c cli/common/remote.h \
	cli/common/report.c cli/common/report.h \
	cli/common/rules.c cli/common/rules.h \
	cli/common/servers.c cli/common/servers.h \
	cli/common/sizes.c cli/common/sizes.h \
	cli/common/terminal.c cli/common/terminal.h \
	cli/common/times.c cli/common/times.h \
	cli/common/tool.c cli/common/tool.h \
	cli/common/values.c cli/common/values.h \
	cli/common/when.c cli/common/when.h

# Local and remote trees behind one table of operations.
TREE_LIBS = cli/tree/libtree.la $(CLI_LIBS)
noinst_LTLIBRARIES += cli/tree/libtree.la
cli_tree_libtree_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENSSL_CFLAGS)
cli_tree_libtree_la_LIBADD = $(OPENSSL_LIBS)
cli_tree_libtree_la_SOURCES = \
	cli/tree/content.c cli/tree/content.h \
	cli/tree/digest.c cli/tree/digest.h \
	cli/tree/identity.c cli/tree/identity.h \
	cli/tree/local.c cli/tree/local.h \
	cli/tree/local_file.c \
	cli/tree/local_node.c \
	cli/tree/local_walk.c \
	cli/tree/missing.c cli/tree/missing.h \
	cli/tree/operand.c cli/tree/operand.h \
	cli/tree/remote.c \
	cli/tree/tree.h

bin_PROGRAMS += nfscat nfscp nfsls nfstool

nfscat_LDADD = $(CLI_LIBS)
nfscat_SOURCES = \
	cli/nfscat/follow.c cli/nfscat/follow.h \
	cli/nfscat/main.c \
	cli/nfscat/range.c cli/nfscat/range.h

nfscp_LDADD = $(TREE_LIBS)
nfscp_SOURCES = \
	cli/nfscp/backlog.c cli/nfscp/backlog.h \
	cli/nfscp/check.c cli/nfscp/check.h \
	cli/nfscp/decide.c cli/nfscp/decide.h \
	cli/nfscp/destination.c cli/nfscp/destination.h \
	cli/nfscp/entry.c cli/nfscp/entry.h \
	cli/nfscp/feed.c cli/nfscp/feed.h \
	cli/nfscp/file.c cli/nfscp/file.h \
	cli/nfscp/folder.c cli/nfscp/folder.h \
	cli/nfscp/folder_change.c \
	cli/nfscp/halt.c cli/nfscp/halt.h \
	cli/nfscp/hash.h \
	cli/nfscp/lineage.c cli/nfscp/lineage.h \
	cli/nfscp/links.c cli/nfscp/links.h \
	cli/nfscp/listing.c cli/nfscp/listing.h \
	cli/nfscp/main.c \
	cli/nfscp/metadata.c cli/nfscp/metadata.h \
	cli/nfscp/outcome.c cli/nfscp/outcome.h \
	cli/nfscp/partial.c cli/nfscp/partial.h \
	cli/nfscp/picks.c cli/nfscp/picks.h \
	cli/nfscp/pool.c cli/nfscp/pool.h \
	cli/nfscp/progress.c cli/nfscp/progress.h \
	cli/nfscp/prune.c cli/nfscp/prune.h \
	cli/nfscp/pump.c cli/nfscp/pump.h \
	cli/nfscp/resume.c cli/nfscp/resume.h \
	cli/nfscp/settings.c cli/nfscp/settings.h \
	cli/nfscp/sources.c cli/nfscp/sources.h \
	cli/nfscp/special.c cli/nfscp/special.h \
	cli/nfscp/start.c cli/nfscp/start.h \
	cli/nfscp/task.c cli/nfscp/task.h

nfsls_LDADD = $(CLI_LIBS)
nfsls_SOURCES = \
	cli/nfsls/columns.c cli/nfsls/columns.h \
	cli/nfsls/exports.c cli/nfsls/exports.h \
	cli/nfsls/long.c cli/nfsls/long.h \
	cli/nfsls/main.c \
	cli/nfsls/name.c cli/nfsls/name.h \
	cli/nfsls/order.c cli/nfsls/order.h \
	cli/nfsls/settings.c cli/nfsls/settings.h \
	cli/nfsls/sheet.c cli/nfsls/sheet.h

nfstool_LDADD = $(TREE_LIBS)
nfstool_SOURCES = \
	cli/nfstool/alter.c cli/nfstool/alter.h \
	cli/nfstool/checklist.c cli/nfstool/checklist.h \
	cli/nfstool/chmod.c \
	cli/nfstool/chown.c \
	cli/nfstool/commands.h \
	cli/nfstool/destination.c cli/nfstool/destination.h \
	cli/nfstool/df.c \
	cli/nfstool/diagnose.c \
	cli/nfstool/diff.c \
	cli/nfstool/difference.c cli/nfstool/difference.h \
	cli/nfstool/du.c \
	cli/nfstool/ln.c \
	cli/nfstool/main.c \
	cli/nfstool/mkdir.c \
	cli/nfstool/mode.c cli/nfstool/mode.h \
	cli/nfstool/movable.c cli/nfstool/movable.h \
	cli/nfstool/mv.c \
	cli/nfstool/removal.c cli/nfstool/removal.h \
	cli/nfstool/rm.c \
	cli/nfstool/rmdir.c \
	cli/nfstool/seen.c cli/nfstool/seen.h \
	cli/nfstool/stat.c \
	cli/nfstool/sum.c \
	cli/nfstool/touch.c

if STATIC_TOOLS
nfscat_SOURCES += cli/common/static_names.c
nfscp_SOURCES += cli/common/static_names.c
nfsls_SOURCES += cli/common/static_names.c
nfstool_SOURCES += cli/common/static_names.c
endif
