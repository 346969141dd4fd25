/* Asks rpcbind for a program's port (RFC 1833), in version 4, 3 or 2. */
#include "rpc/engine.h"

#include "base/error.h"
#include "base/number.h"
#include "xdr/fields.h"

#include <rpc/pmap_prot.h>
#include <rpc/rpcb_prot.h>
#include <string.h>

enum { UNIVERSAL_ADDRESS_MAX = 128 };

const struct rpc_program rpcbind_program = {
	.name = "rpcbind", .number = RPCBPROG, .version = RPCBVERS4};
static const struct rpc_program version_3 = {
	.name = "rpcbind", .number = RPCBPROG, .version = RPCBVERS};
static const struct rpc_program version_2 = {
	.name = "rpcbind", .number = PMAPPROG, .version = PMAPVERS};

static bool read_octet(const char *text, uint64_t *octet)
{
	return number_read(&text, UINT8_MAX, octet) && !*text;
}

/* Of "ADDRESS.HIGH.LOW" only the port counts: behind NAT the address would be wrong. */
static int decode_universal_address(XDR *xdr)
{
	char address[UNIVERSAL_ADDRESS_MAX + 1] = "", *high, *low;
	struct xdr_text text;
	uint64_t octets[2];

	if (!xdr_bounded_text(xdr, &text, UNIVERSAL_ADDRESS_MAX))
		return -1;
	if (text.size == 0)
		return 0;
	memcpy(address, text.bytes, text.size);
	if (!(low = strrchr(address, '.')))
		return -1;
	*low = '\0';
	if (!(high = strrchr(address, '.')) || !read_octet(high + 1, &octets[0]) ||
	    !read_octet(low + 1, &octets[1]))
		return -1;
	return (int)(octets[0] << 8 | octets[1]);
}

static int decode_port(XDR *xdr)
{
	u_int port;

	return xdr_u_int(xdr, &port) && port <= UINT16_MAX ? (int)port : -1;
}

static int ask(struct rpc_request *request, const struct rpc_program *wanted, nfsc_error *error)
{
	/* rpcbind goes by the transport that the question came on, whatever the netid says. */
	char netid[] = "tcp", empty[] = "";
	struct rpcb question = {.r_prog = wanted->number,
	                        .r_vers = wanted->version,
	                        .r_netid = netid,
	                        .r_addr = empty,
	                        .r_owner = empty};
	struct pmap old_question = {
		.pm_prog = wanted->number, .pm_vers = wanted->version, .pm_prot = IPPROTO_TCP};
	bool is_old = request->program == &version_2;
	struct rpc_call call;
	XDR xdr;
	int result;

	request->name = is_old ? "GETPORT" : "GETADDR";
	request->procedure = is_old ? PMAPPROC_GETPORT : RPCBPROC_GETADDR;
	if (is_old)
		rpc_call_start(&call, request, (xdrproc_t)xdr_pmap, &old_question);
	else
		rpc_call_start(&call, request, (xdrproc_t)xdr_rpcb, &question);
	if ((result = rpc_call_wait(&call, error)) == 0) {
		xdrmem_create(&xdr, (char *)call.outcome.results.bytes,
		              (u_int)call.outcome.results.size, XDR_DECODE);
		if ((result = is_old ? decode_port(&xdr) : decode_universal_address(&xdr)) < 0)
			result = FAIL_MALFORMED(error, "rpcbind gave no valid port");
	}
	rpc_call_release(&call);
	return result;
}

int rpcbind_find_port(struct rpc_engine *engine, const struct rpc_caller *caller,
                      const struct rpc_program *program, nfsc_error *error)
{
	const struct rpc_program *versions[] = {&rpcbind_program, &version_3, &version_2};
	struct rpc_request request = {
		.service = engine->rpcbind, .caller = caller, .reply_max = KIB};
	bool unregistered = false;
	int result = 0;

	for (size_t i = 0; i < COUNT_OF(versions); i++) {
		/* After "not registered", version 2 may still know it: it answers for IPv4. */
		if (unregistered && versions[i] != &version_2)
			continue;
		request.program = versions[i];
		result = ask(&request, program, error);
		if (result > 0 || (result < 0 && error->protocol == NFSC_PROTOCOL_NONE))
			return result;
		unregistered |= result == 0;
	}
	return unregistered ? 0 : result;
}
