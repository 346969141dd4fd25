#include "nfs4/owners.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/macros.h"
#include "base/number.h"

#include <errno.h>
#include <grp.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CACHED_FOR (600 * SECOND)
/* A group's entry holds all its members. */
#define ENTRY_SIZE_MAX (16 * MIB)

/* Looked for by its name, or by its id if the name is empty. */
struct account {
	char name[NFS4_OWNER_SIZE];
	uint32_t id;
};

/* Returns 0 or a positive errno value, as the functions that it calls do. */
static int read_account(enum owner_kind kind, struct account *account, char *room, size_t size)
{
	struct passwd user, *found_user = NULL;
	struct group group, *found_group = NULL;
	const char *name = account->name;
	int code;

	if (kind == OWNER_USER)
		code = *name ? getpwnam_r(name, &user, room, size, &found_user)
		             : getpwuid_r(account->id, &user, room, size, &found_user);
	else
		code = *name ? getgrnam_r(name, &group, room, size, &found_group)
		             : getgrgid_r(account->id, &group, room, size, &found_group);
	if (!found_user && !found_group)
		return code != 0 ? code : ENOENT;
	account->id = found_user ? user.pw_uid : group.gr_gid;
	snprintf(account->name, sizeof account->name, "%s",
	         found_user ? user.pw_name : group.gr_name);
	return 0;
}

static int find_account(enum owner_kind kind, struct account *account)
{
	int code = ERANGE;

	for (size_t size = 4 * KIB; code == ERANGE && size <= ENTRY_SIZE_MAX; size *= 8) {
		char *room = malloc(size);

		code = room ? read_account(kind, account, room, size) : ENOMEM;
		free(room);
	}
	return code;
}

void owners_init(struct owners *owners)
{
	pthread_mutex_init(&owners->lock, NULL);
}

void owners_destroy(struct owners *owners)
{
	pthread_mutex_destroy(&owners->lock);
}

/* Directory services know some accounts with their domain, and local files know none so. */
static int find_by_name(enum owner_kind kind, const char *owner, struct account *account)
{
	const char *at = strrchr(owner, '@');
	int code;

	snprintf(account->name, sizeof account->name, "%.*s",
	         (int)(at ? (size_t)(at - owner) : strlen(owner)), owner);
	if ((code = find_account(kind, account)) != ENOENT || !at)
		return code;
	snprintf(account->name, sizeof account->name, "%s", owner);
	return find_account(kind, account);
}

static uint32_t map_name(struct owners *owners, enum owner_kind kind, const char *owner)
{
	struct cached_owner *cached = &owners->cache[kind][hash_text(owner) % OWNERS_CACHED];
	const char *at = strrchr(owner, '@');
	struct account account = {.id = NFSC_ID_UNKNOWN};
	int64_t now = clock_now();
	bool is_cached;
	int code;

	pthread_mutex_lock(&owners->lock);
	if ((is_cached = now < cached->expires_at && strcmp(cached->name, owner) == 0))
		account.id = cached->id;
	pthread_mutex_unlock(&owners->lock);
	if (is_cached)
		return account.id;
	code = find_by_name(kind, owner, &account);
	pthread_mutex_lock(&owners->lock);
	if (at && !owners->domain[0] && strlen(at + 1) < sizeof owners->domain)
		memcpy(owners->domain, at + 1, strlen(at));
	if ((code == 0 || code == ENOENT) && strlen(owner) < sizeof cached->name) {
		*cached = (struct cached_owner){.expires_at = now + CACHED_FOR, .id = account.id};
		memcpy(cached->name, owner, strlen(owner) + 1);
	}
	pthread_mutex_unlock(&owners->lock);
	return account.id;
}

uint32_t owners_to_id(struct owners *owners, enum owner_kind kind, name4 owner)
{
	char text[NFS4_OWNER_SIZE];
	const char *rest = text;
	uint64_t number;

	if (owner.size == 0 || owner.size >= sizeof text || owner.bytes[0] == '@' ||
	    xdr_text_has(owner, '\0'))
		return NFSC_ID_UNKNOWN;
	memcpy(text, owner.bytes, owner.size);
	text[owner.size] = '\0';
	if (number_read(&rest, UINT32_MAX, &number) && !*rest)
		return (uint32_t)number;
	return map_name(owners, kind, text);
}

void owners_map(struct owners *owners, struct nfs4_attrs *attrs)
{
	attrs->uid = owners_to_id(owners, OWNER_USER, attrs->owner);
	attrs->gid = owners_to_id(owners, OWNER_GROUP, attrs->owner_group);
}

name4 owners_from_id(struct owners *owners, enum owner_kind kind, uint32_t id, bool by_name,
                     char text[NFS4_OWNER_SIZE])
{
	struct account account = {.id = id};
	char domain[sizeof owners->domain];

	pthread_mutex_lock(&owners->lock);
	memcpy(domain, owners->domain, sizeof domain);
	pthread_mutex_unlock(&owners->lock);
	if (!by_name || !domain[0] || find_account(kind, &account) != 0 ||
	    snprintf(text, NFS4_OWNER_SIZE, "%s@%s", account.name, domain) >= NFS4_OWNER_SIZE)
		snprintf(text, NFS4_OWNER_SIZE, "%u", id);
	return xdr_text_of(text);
}
