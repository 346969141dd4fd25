/* A host with several addresses, all on the loopback interface. */
#include "api.h"

#include <arpa/inet.h>
#include <netdb.h>

/*
 * These two stand in for the resolver, in the library too: the host "at-2-3" has the addresses
 * 127.0.0.2 and 127.0.0.3, and any other has none.
 */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
int getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                struct addrinfo **found)
{
	(void)service, (void)hints;
	*found = NULL;
	for (const char *dash = strrchr(host, '-'); dash && *dash == '-'; dash -= 2) {
		struct {
			struct addrinfo info;
			struct sockaddr_in address;
		} *item = calloc(1, sizeof *item);
		if (!item)
			abort();
		item->address.sin_family = AF_INET;
		item->address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + (uint32_t)(dash[1] - '1'));
		item->info = (struct addrinfo){.ai_family = AF_INET,
		                               .ai_addrlen = sizeof item->address,
		                               .ai_addr = (struct sockaddr *)&item->address,
		                               .ai_next = *found};
		*found = &item->info;
	}
	return *found ? 0 : EAI_NONAME;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
void freeaddrinfo(struct addrinfo *list)
{
	while (list) {
		struct addrinfo *next = list->ai_next;
		free(list);
		list = next;
	}
}

static nfsc *client_at(const char *host, const char *options)
{
	char all[128];
	/* With the ports given, a refusal does not send the client to the well-known ones. */
	snprintf(all, sizeof all, "nfsport=%u&mountport=%u&%s", fixture_port("nfsport"),
	         fixture_port("mountport"), options ? options : "");
	return client_of(fixture_url_at(host, "/export", all));
}

/* A bit for each address that got such a call: for any name, or for one. */
static unsigned addresses_used(const char *procedure, const char *name)
{
	const struct fixture_call *calls;
	unsigned used = 0;
	for (size_t i = 0, count = fixture_calls(procedure, &calls); i < count; i++)
		if (!name || strcmp(calls[i].name, name) == 0)
			used |= 1U << (calls[i].address[strlen("127.0.0.")] - '0');
	return used;
}

START_TEST(dead_and_refusing_addresses_hold_nothing_up)
{
	FIXTURE_SERVE("--listen=127.0.0.4", "--dead=127.0.0.2");
	make_tree(client_at("at-2-3-4", "timeout=10"), "one");
	make_tree(client_at("at-2-3-4", "timeout=10&spread"), "a b c d e f");
	ck_assert_uint_eq(addresses_used(NULL, NULL), 1 << 4);
}

START_TEST(a_host_without_a_good_address_is_unreachable)
{
	nfsc_step step;
	FIXTURE_SERVE("--listen=127.0.0.4", "--dead=127.0.0.2");
	FAILS(nfsc_lookup(client_at("at-3-5", NULL), NULL, "", 0, NULL, &why), ECONNREFUSED);
	FAILS(nfsc_lookup(client_at("at-2", "timeout=0.3"), NULL, "", 0, NULL, &why), ETIMEDOUT);
	FAILS(nfsc_diagnose(client_at("nowhere", NULL), 0, &step, &why), EHOSTUNREACH);
	ck_assert(why.kind == NFSC_KIND_UNREACHABLE && strcmp(step.name, "name") == 0);
	GIVES(nfsc_diagnose(client_at("at-3-4", NULL), 0, &step, &why), 1);
	HOLDS(step.detail, "127.0.0.3");
	HOLDS(step.detail, "127.0.0.4");
}

static void assert_fails_over(const char *action, const char *options)
{
	const uint8_t *bytes = fixture_bytes(64 * KIB, 1);
	char rule[64];
	FIXTURE_SERVE("--listen=127.0.0.2", "--listen=127.0.0.3");
	nfsc *client = client_at("at-2-3", options);
	nfsc_file *file = create_file(client, "file", NFSC_TRUNCATE | NFSC_DIRECT);
	GIVES(nfsc_write(file, bytes, 64 * KIB, &why), 64 * KIB);
	unsigned first = addresses_used("WRITE", NULL);
	snprintf(rule, sizeof rule, "address=127.0.0.%d %s", first == 1 << 2 ? 2 : 3, action);
	fixture_fault(rule);
	fixture_forget_calls();
	OK(nfsc_close(file, &why));
	fixture_assert_holds("file", bytes, 64 * KIB);
	/* The verifier is the same, but nothing says that two addresses share their memory. */
	ck_assert_uint_eq(addresses_used("WRITE", NULL) & ~first, (1 << 2 | 1 << 3) & ~first);
	ck_assert_uint_ge(fixture_calls("WRITE", NULL), 8);
}

START_TEST(a_silent_address_is_left_and_uncommitted_data_is_sent_again)
{
	assert_fails_over("drop=call", "wsize=8K&timeout=3");
}

START_TEST(an_address_that_resets_each_connection_is_left)
{
	assert_fails_over("cut=before", "wsize=8K");
	assert_fails_over("cut=before", "wsize=8K&spread");
}

static unsigned write_files(const char *options)
{
	nfsc *client = client_at("at-2-3-4", options);
	fixture_forget_calls();
	for (char name[] = "A"; name[0] <= 'Z'; name[0]++) {
		nfsc_file *file = create_file(client, name, 0);
		GIVES(nfsc_write(file, fixture_bytes(32 * KIB, 1), 32 * KIB, &why), 32 * KIB);
		OK(nfsc_close(file, &why));
		ck_assert_int_eq(__builtin_popcount(addresses_used("WRITE", name) |
		                                    addresses_used("COMMIT", name)),
		                 1);
	}
	return addresses_used("WRITE", NULL);
}

START_TEST(spreading_is_opt_in_and_keeps_a_file_with_one_address)
{
	FIXTURE_SERVE("--listen=127.0.0.2", "--listen=127.0.0.3", "--listen=127.0.0.4");
	ck_assert_int_eq(__builtin_popcount(write_files("wsize=4K&nconnect=4")), 1);
	ck_assert_int_gt(__builtin_popcount(write_files("wsize=4K&spread")), 1);
}

int main(void)
{
	return FIXTURE_RUN_SCRIPTED(dead_and_refusing_addresses_hold_nothing_up,
	                            a_host_without_a_good_address_is_unreachable,
	                            a_silent_address_is_left_and_uncommitted_data_is_sent_again,
	                            an_address_that_resets_each_connection_is_left,
	                            spreading_is_opt_in_and_keeps_a_file_with_one_address);
}
