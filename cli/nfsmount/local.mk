if HAVE_FUSE
bin_PROGRAMS += nfsmount
man_MANS = man/nfsmount.1
endif
FUSE_FLAGS = $(FUSE_SYSTEM_CFLAGS) -DFUSE_USE_VERSION=312
nfsmount_CPPFLAGS = $(AM_CPPFLAGS) $(FUSE_FLAGS)
nfsmount_LDADD = $(CLI_LIBS) $(FUSE_LIBS)
nfsmount_SOURCES = \
	cli/nfsmount/attributes.c \
	cli/nfsmount/background.c cli/nfsmount/background.h \
	cli/nfsmount/connect.c cli/nfsmount/connect.h \
	cli/nfsmount/data.c \
	cli/nfsmount/handle.c cli/nfsmount/handle.h \
	cli/nfsmount/hidden.c cli/nfsmount/hidden.h \
	cli/nfsmount/inode.c cli/nfsmount/inode.h \
	cli/nfsmount/listing.c \
	cli/nfsmount/locks.c cli/nfsmount/locks.h \
	cli/nfsmount/main.c \
	cli/nfsmount/mount.h \
	cli/nfsmount/names.c \
	cli/nfsmount/open.c \
	cli/nfsmount/operations.h \
	cli/nfsmount/pruner.c cli/nfsmount/pruner.h \
	cli/nfsmount/request.c cli/nfsmount/request.h \
	cli/nfsmount/session.c cli/nfsmount/session.h \
	cli/nfsmount/settings.c cli/nfsmount/settings.h \
	cli/nfsmount/signals.c cli/nfsmount/signals.h \
	cli/nfsmount/watcher.c cli/nfsmount/watcher.h \
	cli/nfsmount/xattrs.c
