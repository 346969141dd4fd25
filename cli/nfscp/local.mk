nfscp_LDADD = $(COPY_LIBS)
nfscp_SOURCES = \
	cli/nfscp/main.c \
	cli/nfscp/messages.c cli/nfscp/messages.h \
	cli/nfscp/progress.c cli/nfscp/progress.h \
	cli/nfscp/settings.c cli/nfscp/settings.h \
	cli/nfscp/signals.c cli/nfscp/signals.h
