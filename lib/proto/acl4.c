#include "proto/acl4.h"

#include "base/error.h"
#include "proto/acl.h"

#include <stdlib.h>

enum { ALLOW, DENY, AUDIT, ALARM };
enum {
	READ_DATA = 0x1,
	WRITE_DATA = 0x2,
	APPEND_DATA = 0x4,
	EXECUTE = 0x20,
	DELETE_CHILD = 0x40,
	READ_ATTRIBUTES = 0x80,
	WRITE_ATTRIBUTES = 0x100,
	DELETE = 0x10000,
	READ_ACL = 0x20000,
	WRITE_ACL = 0x40000,
	WRITE_OWNER = 0x80000,
	SYNCHRONIZE = 0x100000,
	MODE_RIGHTS = READ_DATA | WRITE_DATA | APPEND_DATA | EXECUTE
};
enum { ACE4_INHERITED = 0x80 };

nfsc_acl *acl4_new(size_t capacity, size_t names_size, char **names)
{
	nfsc_acl *acl = calloc(1, sizeof *acl + capacity * sizeof(nfsc_ace) + names_size);

	if (!acl)
		return NULL;
	*acl = (nfsc_acl){.model = NFSC_ACL_NFS4, .entries = (nfsc_ace *)(acl + 1)};
	if (names)
		*names = (char *)(acl->entries + capacity);
	return acl;
}

static bool is_valid(const nfsc_ace *entry)
{
	if (entry->type > ALARM || entry->flags > UINT16_MAX || entry->who < NFSC_ACE_OWNER ||
	    entry->who > NFSC_ACE_OTHER || entry->who == NFSC_ACE_MASK)
		return false;
	if (!acl_is_named(entry->who))
		return true;
	return entry->name ? entry->name[0] != '\0' : entry->id != NFSC_ID_UNKNOWN;
}

int acl4_copy(const nfsc_acl *acl, nfsc_acl **copy, nfsc_error *error)
{
	if (acl->count > ACL4_ENTRIES_MAX || (acl->count > 0 && !acl->entries))
		return FAIL_USAGE(error, "an NFSv4 ACL has at most %d entries", ACL4_ENTRIES_MAX);
	for (uint32_t i = 0; i < acl->count; i++)
		if (!is_valid(&acl->entries[i]))
			return FAIL_USAGE(
				error, "entry %u of the ACL has an unknown type, flag or principal",
				i + 1);
	if (!(*copy = acl4_new(acl->count, 0, NULL)))
		return fail_memory(error);
	for ((*copy)->count = 0; (*copy)->count < acl->count; (*copy)->count++) {
		nfsc_ace *entry = &(*copy)->entries[(*copy)->count];

		*entry = acl->entries[(*copy)->count];
		if (entry->who == NFSC_ACE_GROUP)
			entry->flags |= ACE4_IDENTIFIER_GROUP;
		else if (entry->who == NFSC_ACE_USER)
			entry->flags &= ~(uint32_t)ACE4_IDENTIFIER_GROUP;
	}
	return 0;
}

/* For the lowest three bits of a mode. */
static uint32_t rights_of(uint32_t bits)
{
	return (bits & 4 ? READ_DATA : 0) | (bits & 2 ? WRITE_DATA | APPEND_DATA : 0) |
	       (bits & 1 ? EXECUTE : 0);
}

static bool gives_as_mode(const nfsc_acl *acl, bool is_owner, bool is_member, uint32_t bits)
{
	uint32_t allowed = 0, denied = 0, beyond = 0;

	for (const nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++) {
		if ((entry->who == NFSC_ACE_OWNER && !is_owner) ||
		    (entry->who == NFSC_ACE_OWNING_GROUP && !is_member))
			continue;
		if (entry->type == ALLOW)
			allowed |= entry->rights & ~denied;
		else
			denied |= entry->rights & ~allowed;
	}
	if (!is_owner)
		beyond = WRITE_ACL | WRITE_OWNER |
		         (bits & 2 ? 0 : DELETE | DELETE_CHILD | WRITE_ATTRIBUTES);
	return (allowed & MODE_RIGHTS) == rights_of(bits) && !(allowed & beyond) &&
	       !(denied & (DELETE | READ_ATTRIBUTES | READ_ACL | (bits & 2 ? DELETE_CHILD : 0)));
}

bool acl4_restates_mode(const nfsc_acl *acl, uint32_t mode)
{
	for (const nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++)
		if (acl_is_named(entry->who) || entry->type > DENY ||
		    (entry->flags & ~(uint32_t)(ACE4_IDENTIFIER_GROUP | ACE4_INHERITED)))
			return false;
	return gives_as_mode(acl, true, true, mode >> 6) &&
	       gives_as_mode(acl, true, false, mode >> 6) &&
	       gives_as_mode(acl, false, true, mode >> 3) && gives_as_mode(acl, false, false, mode);
}

/* Each class is denied what only a later one has. */
nfsc_acl *acl4_from_mode(uint32_t mode, bool is_directory)
{
	static const uint32_t classes[] = {NFSC_ACE_OWNER, NFSC_ACE_OWNING_GROUP, NFSC_ACE_OTHER};
	nfsc_acl *acl = acl4_new(2 * COUNT_OF(classes), 0, NULL);

	for (unsigned i = 0; acl && i < COUNT_OF(classes); i++) {
		uint32_t bits = mode >> (6 - 3 * i), later = i == 0 ? mode >> 3 | mode : mode;
		uint32_t denied = rights_of(later & ~bits), allowed = rights_of(bits);

		if (is_directory) {
			denied |= denied & WRITE_DATA ? DELETE_CHILD : 0;
			allowed |= allowed & WRITE_DATA ? DELETE_CHILD : 0;
		}
		allowed |= READ_ATTRIBUTES | READ_ACL | SYNCHRONIZE |
		           (i == 0 ? WRITE_ATTRIBUTES | WRITE_ACL : 0);
		if (denied != 0)
			acl->entries[acl->count++] =
				(nfsc_ace){.who = classes[i], .rights = denied, .type = DENY};
		acl->entries[acl->count++] = (nfsc_ace){.who = classes[i], .rights = allowed};
	}
	return acl;
}
