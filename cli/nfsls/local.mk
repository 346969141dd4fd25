nfsls_LDADD = $(CLI_LIBS)
nfsls_SOURCES = \
	cli/nfsls/acls.c cli/nfsls/acls.h \
	cli/nfsls/colours.c cli/nfsls/colours.h \
	cli/nfsls/columns.c cli/nfsls/columns.h \
	cli/nfsls/exports.c cli/nfsls/exports.h \
	cli/nfsls/long.c cli/nfsls/long.h \
	cli/nfsls/main.c \
	cli/nfsls/name.c cli/nfsls/name.h \
	cli/nfsls/order.c cli/nfsls/order.h \
	cli/nfsls/printer.c cli/nfsls/printer.h \
	cli/nfsls/settings.c cli/nfsls/settings.h \
	cli/nfsls/version.c cli/nfsls/version.h
