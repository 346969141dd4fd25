lib_libcore_la_SOURCES += \
	lib/rpc/address.c lib/rpc/address.h \
	lib/rpc/call.c lib/rpc/call.h \
	lib/rpc/connect.c \
	lib/rpc/credential.c lib/rpc/credential.h \
	lib/rpc/engine.c lib/rpc/engine.h \
	lib/rpc/inherited.c \
	lib/rpc/manager.c \
	lib/rpc/message.c lib/rpc/message.h \
	lib/rpc/offload.c lib/rpc/offload.h \
	lib/rpc/record.c lib/rpc/record.h \
	lib/rpc/reply.c \
	lib/rpc/retry.c \
	lib/rpc/rpcbind.c \
	lib/rpc/settings.h \
	lib/rpc/socket.c lib/rpc/socket.h \
	lib/rpc/stream.c lib/rpc/stream.h \
	lib/rpc/timer.c \
	lib/rpc/transfer.c \
	lib/rpc/transport.c \
	lib/rpc/gss/gss.h
