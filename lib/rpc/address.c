#include "rpc/address.h"

#include "base/error.h"
#include "base/hash.h"
#include "rpc/offload.h"

#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct lookup {
	struct offload offload;
	struct address_list found;
	char host[];
};

static int explain(const char *host, int status, nfsc_error *error)
{
	if (status == EAI_MEMORY)
		return fail_memory(error);
	if (status == EAI_SYSTEM)
		error_describe(error, errno);
	else
		error_format(error, EHOSTUNREACH, "%s", gai_strerror(status));
	return FAIL_WHILE(error, "cannot find the address of %s", host);
}

static bool contains(const struct address_list *list, const union address *address)
{
	for (unsigned i = 0; i < list->count; i++)
		if (address_identity(&list->items[i]) == address_identity(address))
			return true;
	return false;
}

static int ask_resolver(const char *host, int flags, struct address_list *list, nfsc_error *error)
{
	/* No AI_ADDRCONFIG: on a host with only loopback it rejects 127.0.0.1. */
	const struct addrinfo hints = {.ai_flags = flags, .ai_socktype = SOCK_STREAM};
	struct addrinfo *found;
	int status = getaddrinfo(host, NULL, &hints, &found);

	if (status != 0)
		return explain(host, status, error);
	list->count = 0;
	for (struct addrinfo *each = found; each && list->count < RPC_ADDRESSES_MAX;
	     each = each->ai_next) {
		union address address = {.v6 = {0}};

		if (each->ai_family != AF_INET && each->ai_family != AF_INET6)
			continue;
		memcpy(&address, each->ai_addr, LESSER(each->ai_addrlen, sizeof address));
		if (!contains(list, &address))
			list->items[list->count++] = address;
	}
	freeaddrinfo(found);
	return list->count > 0 ? 0 : explain(host, EAI_NONAME, error);
}

static int run_lookup(struct offload *offload, nfsc_error *error)
{
	struct lookup *lookup = CONTAINER_OF(offload, struct lookup, offload);

	return ask_resolver(lookup->host, 0, &lookup->found, error);
}

static void free_lookup(struct offload *offload)
{
	free(CONTAINER_OF(offload, struct lookup, offload));
}

int address_resolve(struct rpc_engine *engine, const char *host, struct address_list *list,
                    nfsc_error *error)
{
	size_t size = strlen(host) + 1;
	struct lookup *lookup;
	int result;

	if (ask_resolver(host, AI_NUMERICHOST, list, error) == 0)
		return 0;
	if (!(lookup = malloc(sizeof *lookup + size)))
		return fail_memory(error);
	lookup->offload = (struct offload){.run = run_lookup, .destroy = free_lookup};
	memcpy(lookup->host, host, size);
	if ((result = offload_run(engine, &lookup->offload, error)) < 0)
		return result;
	*list = lookup->found;
	free(lookup);
	return 0;
}

static bool is_v4(const union address *address)
{
	return address->any.sa_family == AF_INET;
}

socklen_t address_size(const union address *address)
{
	return is_v4(address) ? sizeof address->v4 : sizeof address->v6;
}

uint16_t address_port(const union address *address)
{
	return ntohs(is_v4(address) ? address->v4.sin_port : address->v6.sin6_port);
}

void address_set_port(union address *address, uint16_t port)
{
	*(is_v4(address) ? &address->v4.sin_port : &address->v6.sin6_port) = htons(port);
}

const char *address_text(const union address *address, char text[ADDRESS_TEXT_SIZE])
{
	if (getnameinfo(&address->any, address_size(address), text, ADDRESS_TEXT_SIZE, NULL, 0,
	                NI_NUMERICHOST) != 0)
		snprintf(text, ADDRESS_TEXT_SIZE, "?");
	return text;
}

uint64_t address_identity(const union address *address)
{
	if (is_v4(address))
		return hash_bytes(0, &address->v4.sin_addr, sizeof address->v4.sin_addr);
	return hash_bytes(address->v6.sin6_scope_id, &address->v6.sin6_addr,
	                  sizeof address->v6.sin6_addr);
}
