nfstool_LDADD = $(TREE_LIBS)
nfstool_SOURCES = \
	cli/nfstool/acl4_edit.c cli/nfstool/acl4_edit.h \
	cli/nfstool/acl_edit.c cli/nfstool/acl_edit.h \
	cli/nfstool/acl_parse.c cli/nfstool/acl_parse.h \
	cli/nfstool/action.c cli/nfstool/action.h \
	cli/nfstool/alter.c cli/nfstool/alter.h \
	cli/nfstool/census.c cli/nfstool/census.h \
	cli/nfstool/chart.c cli/nfstool/chart.h \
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
	cli/nfstool/getfacl.c \
	cli/nfstool/getfattr.c \
	cli/nfstool/ln.c \
	cli/nfstool/lock.c \
	cli/nfstool/main.c \
	cli/nfstool/mkdir.c \
	cli/nfstool/movable.c cli/nfstool/movable.h \
	cli/nfstool/mv.c \
	cli/nfstool/ncdu.c cli/nfstool/ncdu.h \
	cli/nfstool/progress.c cli/nfstool/progress.h \
	cli/nfstool/removal.c cli/nfstool/removal.h \
	cli/nfstool/report.c \
	cli/nfstool/rm.c \
	cli/nfstool/rmdir.c \
	cli/nfstool/seen.c cli/nfstool/seen.h \
	cli/nfstool/setfacl.c \
	cli/nfstool/setfattr.c \
	cli/nfstool/stat.c \
	cli/nfstool/sum.c \
	cli/nfstool/tally.c cli/nfstool/tally.h \
	cli/nfstool/touch.c
