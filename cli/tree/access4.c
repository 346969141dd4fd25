#include "access4.h"

#include "../common/acl_text.h"
#include "../common/tool.h"

#include <string.h>

/* Servers differ in whether GROUP@ carries the flag of groups, and in how they write a name. */
bool access4_entries_match(const nfsc_ace *a, const nfsc_ace *b)
{
	if (a->who != b->who || a->type != b->type || (a->flags ^ b->flags) & ~(uint32_t)ACE4_GROUP)
		return false;
	return !ace_is_named(a) || (a->name && b->name && strcmp(a->name, b->name) == 0) ||
	       (a->id == b->id && a->id != NFSC_ID_UNKNOWN);
}

uint32_t access4_rights(uint32_t bits, bool is_directory)
{
	uint32_t write = ACE4_WRITE | (is_directory ? ACE4_DELETE_CHILD : 0U);

	return (bits & 4 ? ACE4_READ : 0U) | (bits & 2 ? write : 0U) |
	       (bits & 1 ? ACE4_EXECUTE : 0U);
}

static uint32_t bits_of(uint32_t rights)
{
	return (rights & ACE4_READ ? 4U : 0U) | ((rights & ACE4_WRITE) == ACE4_WRITE ? 2U : 0U) |
	       (rights & ACE4_EXECUTE ? 1U : 0U);
}

static bool does(const nfsc_ace *entry, uint32_t type)
{
	return entry->type == type && !(entry->flags & ACE4_INHERIT_ONLY);
}

/* Where in a mode the bits are that stand for the entry. */
static unsigned shift_of(const nfsc_ace *entry)
{
	return entry->who == NFSC_ACE_OWNER ? 6 : entry->who == NFSC_ACE_OTHER ? 0 : 3;
}

/* What all in the group, or all outside it, may do. Any of them may be one whom an entry denies. */
static uint32_t sure_rights(const nfsc_acl *acl, bool is_member)
{
	uint32_t allowed = 0, denied = 0;

	for (const nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++) {
		if (entry->who == NFSC_ACE_OWNER ||
		    (entry->who == NFSC_ACE_OWNING_GROUP && !is_member))
			continue;
		if (does(entry, ACE4_DENY))
			denied |= entry->rights & ~allowed;
		else if (does(entry, ACE4_ALLOW) && !ace_is_named(entry))
			allowed |= entry->rights & ~denied;
	}
	/* A mode that lets them write to a directory lets them delete in it. */
	return denied & ACE4_DELETE_CHILD ? allowed & ~(uint32_t)ACE4_WRITE : allowed;
}

uint32_t access4_without_acl(uint32_t mode, const nfsc_acl *acl)
{
	return mode &
	       (~077U | bits_of(sure_rights(acl, true)) << 3 | bits_of(sure_rights(acl, false)));
}

/* Named users and groups lose what the group's bits lose, and gain nothing. */
void access4_set_mode(struct access *access, uint32_t mode)
{
	for (uint32_t i = 0; i < access->acl->count; i++) {
		nfsc_ace *entry = &access->acl->entries[i];

		if (!does(entry, ACE4_ALLOW))
			continue;
		entry->rights &= ~access4_rights((access->mode & ~mode) >> shift_of(entry), true);
		if (!ace_is_named(entry))
			entry->rights |=
				access4_rights((mode & ~access->mode) >> shift_of(entry), false);
	}
	access->mode = mode;
}

/* Nobody keeps what the old group was denied, and the new group gets only what all have. */
void access4_change_group(struct access *access)
{
	uint32_t shared = sure_rights(access->acl, false) & sure_rights(access->acl, true);
	uint32_t denied = 0, left = ~077U;

	for (uint32_t i = 0; i < access->acl->count; i++) {
		nfsc_ace *entry = &access->acl->entries[i];
		bool is_group = entry->who == NFSC_ACE_OWNING_GROUP;

		if (is_group && does(entry, ACE4_DENY))
			denied |= entry->rights;
		if (!does(entry, ACE4_ALLOW) || entry->who == NFSC_ACE_OWNER)
			continue;
		entry->rights &= is_group ? shared : ~denied;
		left |= bits_of(entry->rights) << shift_of(entry);
	}
	access->mode &= left;
}

bool access4_depends_on_group(const nfsc_acl *acl)
{
	uint32_t others = sure_rights(acl, false);

	for (const nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++)
		if (entry->who == NFSC_ACE_OWNING_GROUP &&
		    (does(entry, ACE4_DENY) ||
		     (does(entry, ACE4_ALLOW) && entry->rights & ~others)))
			return true;
	return false;
}

/* Entries that leave out the owner only add to a mode, so the process's umask still applies. */
struct inheritance access4_inheritance(const nfsc_acl *acl)
{
	struct inheritance inheritance = {.umask = 0777};
	bool has_owner = false;

	for (const nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++) {
		if (!(entry->flags & ACE4_INHERITS))
			continue;
		inheritance.has_acl = true;
		has_owner |= entry->who == NFSC_ACE_OWNER;
		if (entry->type == ACE4_ALLOW)
			inheritance.umask &= ~(bits_of(entry->rights) << shift_of(entry));
	}
	if (!inheritance.has_acl)
		inheritance.umask = tool_umask();
	else if (!has_owner)
		inheritance.umask = (inheritance.umask & 077) | tool_umask();
	return inheritance;
}
