# Local and remote trees behind one table of operations.
TREE_LIBS = cli/tree/libtree.la $(CLI_LIBS)
noinst_LTLIBRARIES += cli/tree/libtree.la
cli_tree_libtree_la_CPPFLAGS = $(AM_CPPFLAGS) $(OPENSSL_CFLAGS) $(TOOLS_CFLAGS)
cli_tree_libtree_la_LIBADD = $(OPENSSL_LIBS) $(TOOLS_LIBS)
cli_tree_libtree_la_SOURCES = \
	cli/tree/access.c cli/tree/access.h \
	cli/tree/access4.c cli/tree/access4.h \
	cli/tree/boundaries.c cli/tree/boundaries.h \
	cli/tree/choice.c cli/tree/choice.h \
	cli/tree/content.c cli/tree/content.h \
	cli/tree/digest.c cli/tree/digest.h \
	cli/tree/duplicate.c cli/tree/duplicate.h \
	cli/tree/experiment.c cli/tree/experiment.h \
	cli/tree/folding.c cli/tree/folding.h \
	cli/tree/identity.c cli/tree/identity.h \
	cli/tree/local.c cli/tree/local.h \
	cli/tree/local_acl.c \
	cli/tree/local_file.c \
	cli/tree/local_node.c \
	cli/tree/local_system.c \
	cli/tree/local_walk.c \
	cli/tree/missing.c cli/tree/missing.h \
	cli/tree/operand.c cli/tree/operand.h \
	cli/tree/parents.c cli/tree/parents.h \
	cli/tree/precision.c cli/tree/precision.h \
	cli/tree/reading.c cli/tree/reading.h \
	cli/tree/remote.c \
	cli/tree/removal.c cli/tree/removal.h \
	cli/tree/tree.h \
	cli/tree/xattrs.c cli/tree/xattrs.h
