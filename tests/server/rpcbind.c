#include "server.h"

#include <stdio.h>

enum { GETVERSADDR = 9 };

/* As the real one does, GETPORT and GETADDR answer for a program in whatever version it has. */
static unsigned port_of(const struct call *call)
{
	bool v4_only = plan_has(&call->plan, DO_V4_ONLY);
	if (call->wanted == PROGRAMS || !call->wants_tcp ||
	    plan_has(&call->plan, DO_UNREGISTERED) || (v4_only && call->wanted == MOUNT))
		return 0;
	if (call->procedure->number == GETVERSADDR && call->wanted_version != (v4_only ? 4 : 3))
		return 0;
	return ports[call->wanted];
}

status rpcbind_getaddr(struct call *call, struct buffer *out)
{
	const char *given = call->plan.words[DO_UADDR].text;
	char address[INET6_ADDRSTRLEN + 16] = "";
	unsigned port = port_of(call);
	if (call->procedure->number == GETVERSADDR && call->version < 4)
		return STATUS_PROC_UNAVAIL;
	if (port)
		snprintf(address, sizeof address, "%s.%u.%u", call->peer.address, port >> 8,
		         port & 255);
	if (call->version == 2)
		put32(out, port);
	else
		put_string(out, given ? given : address);
	return STATUS_OK;
}
