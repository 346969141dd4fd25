/* The lists that end GETACL's result. What is accepted must be valid, and survive a round trip. */
#include "reply.h"

#include "nfs3/acl.h"

#include <stdlib.h>
#include <string.h>

static nfsc_acl *decode(const void *bytes, size_t size)
{
	uint32_t *aligned = malloc(size + 1);
	nfsc_acl *acl = NULL;
	nfsc_error error;
	int result;
	XDR xdr;

	REQUIRE(aligned);
	xdrmem_create(&xdr, memcpy(aligned, bytes, size), (u_int)size, XDR_DECODE);
	if ((result = acl_decode(&xdr, &acl, &error)) < 0)
		require_error(result, &error);
	free(aligned);
	return acl;
}

void try_acl(struct input lists)
{
	static uint32_t wire[ACL_WIRE_MAX / sizeof(uint32_t)];
	nfsc_acl *acl = decode(lists.bytes, lists.size), *again;
	nfsc_error error;
	XDR xdr;

	if (!acl)
		return;
	if (!acl_has_access(acl))
		REQUIRE(acl_add_mode(&acl, 0640, &error) == 0 && acl_mode(acl) == 0640);
	xdrmem_create(&xdr, (char *)wire, sizeof wire, XDR_ENCODE);
	acl_encode(&xdr, acl, &(nfsc_attrs){0});
	REQUIRE(xdr_getpos(&xdr) <= acl_wire_size(acl));
	REQUIRE((again = decode(wire, xdr_getpos(&xdr))) && again->count == acl->count);
	REQUIRE(memcmp(again->entries, acl->entries, acl->count * sizeof *acl->entries) == 0);
	free(again);
	free(acl);
}
