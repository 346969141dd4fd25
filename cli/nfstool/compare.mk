# sum and diff, which also work on local trees.
nfstool_LDADD += $(TREE_LIBS) $(CLI_LIBS)
nfstool_SOURCES += \
	cli/nfstool/checklist.c cli/nfstool/checklist.h \
	cli/nfstool/diff.c \
	cli/nfstool/difference.c cli/nfstool/difference.h \
	cli/nfstool/ordered.c cli/nfstool/ordered.h \
	cli/nfstool/sum.c
