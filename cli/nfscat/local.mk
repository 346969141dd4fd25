nfscat_LDADD = $(TREE_LIBS)
nfscat_SOURCES = \
	cli/nfscat/follow.c cli/nfscat/follow.h \
	cli/nfscat/main.c \
	cli/nfscat/range.c cli/nfscat/range.h
