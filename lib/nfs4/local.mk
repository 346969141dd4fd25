lib_libcore_la_SOURCES += \
	lib/nfs4/acl.c \
	lib/nfs4/attrs.c lib/nfs4/attrs.h \
	lib/nfs4/call.c lib/nfs4/call.h \
	lib/nfs4/change.c \
	lib/nfs4/compound.c lib/nfs4/compound.h \
	lib/nfs4/exports.c lib/nfs4/exports.h \
	lib/nfs4/extents.c \
	lib/nfs4/locks.c \
	lib/nfs4/lookup.c \
	lib/nfs4/manager.c \
	lib/nfs4/open.c \
	lib/nfs4/ops.c lib/nfs4/ops.h \
	lib/nfs4/owners.c lib/nfs4/owners.h \
	lib/nfs4/pseudo.c \
	lib/nfs4/ranges.c lib/nfs4/ranges.h \
	lib/nfs4/sequence.c \
	lib/nfs4/session.c lib/nfs4/session.h \
	lib/nfs4/slots.c lib/nfs4/slots.h \
	lib/nfs4/state.c lib/nfs4/state.h \
	lib/nfs4/status.c lib/nfs4/status.h \
	lib/nfs4/transfer.c \
	lib/nfs4/xattr.c
