/* How to reach one host. */
#ifndef RPC_SETTINGS_H
#define RPC_SETTINGS_H

#include "base/log.h"

enum { RPCBIND_PORT = 111, RPC_CONNECTIONS_MAX = 16, RPC_ADDRESSES_MAX = 32 };

enum rpc_resvport { RESVPORT_NO, RESVPORT_YES, RESVPORT_AUTO };
enum rpc_xprtsec { XPRTSEC_NONE, XPRTSEC_TLS, XPRTSEC_MTLS, XPRTSEC_TUNNEL };

struct tls_settings {
	enum rpc_xprtsec mode;
	const char *ca_file, *certificate_file, *key_file, *server_name;
};

struct rpc_settings {
	const char *host;
	const char *source_address, *interface;
	uint16_t rpcbind_port;
	enum rpc_resvport resvport;
	unsigned connections; /* 0: tuned */
	bool spread;
	struct tls_settings tls;
	struct log log;
};

#endif
