#include "nfs3/acl.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum { BASE_ENTRIES = 3, ALL_RIGHTS = 7 };

/* The access entries or the default ones, of a sorted ACL. */
struct part {
	nfsc_ace *entries;
	uint32_t count;
};

/* The entries follow the ACL in its allocation. */
static nfsc_acl *acl_new(size_t capacity)
{
	nfsc_acl *acl = calloc(1, sizeof *acl + capacity * sizeof *acl->entries);

	if (acl)
		*acl = (nfsc_acl){.model = NFSC_ACL_POSIX, .entries = (nfsc_ace *)(acl + 1)};
	return acl;
}

static bool is_named(uint32_t who)
{
	return who == NFSC_ACE_USER || who == NFSC_ACE_GROUP;
}

static int compare_entries(const void *left, const void *right)
{
	const nfsc_ace *a = left, *b = right;

	if (a->flags != b->flags)
		return a->flags < b->flags ? -1 : 1;
	if (a->who != b->who)
		return a->who < b->who ? -1 : 1;
	return (a->id > b->id) - (a->id < b->id);
}

static struct part part_of(const nfsc_acl *acl, uint32_t flags)
{
	uint32_t split = 0;

	while (split < acl->count && acl->entries[split].flags == 0)
		split++;
	if (flags == 0)
		return (struct part){.entries = acl->entries, .count = split};
	return (struct part){.entries = acl->entries + split, .count = acl->count - split};
}

static nfsc_ace *find(struct part part, uint32_t who)
{
	for (uint32_t i = 0; i < part.count; i++)
		if (part.entries[i].who == who)
			return &part.entries[i];
	return NULL;
}

/* What is wrong with a part that has entries, or NULL. */
static const char *flaw_of(struct part part)
{
	if (part.count > NFSACL3_ENTRIES_MAX)
		return "has more than 1024 entries";
	for (uint32_t i = 1; i < part.count; i++)
		if (compare_entries(&part.entries[i - 1], &part.entries[i]) == 0)
			return "has two entries for the same user, group or class";
	if (!find(part, NFSC_ACE_OWNER) || !find(part, NFSC_ACE_OWNING_GROUP) ||
	    !find(part, NFSC_ACE_OTHER))
		return "needs an entry each for the owner, the owning group and others";
	if (part.count > BASE_ENTRIES && !find(part, NFSC_ACE_MASK))
		return "names a user or a group, and so needs a mask";
	return NULL;
}

static bool is_posix_entry(const nfsc_ace *entry)
{
	return entry->who >= NFSC_ACE_OWNER && entry->who <= NFSC_ACE_OTHER &&
	       entry->rights <= ALL_RIGHTS && !(entry->flags & ~(uint32_t)NFSC_ACE_DEFAULT) &&
	       entry->type == 0 && entry->reserved32 == 0 && !entry->name &&
	       (is_named(entry->who) ? entry->id != UINT32_MAX : entry->id == 0);
}

static int check_parts(const nfsc_acl *acl, nfsc_error *error)
{
	const char *flaw = flaw_of(part_of(acl, 0));

	if (flaw)
		return FAIL_USAGE(error, "the ACL %s", flaw);
	if (acl_has_default(acl) && (flaw = flaw_of(part_of(acl, NFSC_ACE_DEFAULT))))
		return FAIL_USAGE(error, "the default ACL %s", flaw);
	return 0;
}

int acl_copy(const nfsc_acl *acl, nfsc_acl **copy, nfsc_error *error)
{
	nfsc_acl *sorted;
	int result;

	if (acl->model != NFSC_ACL_POSIX || (acl->count > 0 && !acl->entries))
		return FAIL_USAGE(error, "the ACL is not a POSIX one, or its entries are null");
	if (acl->count > 2 * NFSACL3_ENTRIES_MAX)
		return FAIL_USAGE(error, "the ACL has more than %d entries", NFSACL3_ENTRIES_MAX);
	for (uint32_t i = 0; i < acl->count; i++)
		if (!is_posix_entry(&acl->entries[i]))
			return FAIL_USAGE(error, "entry %u of the ACL is no valid POSIX entry", i);
	if (!(sorted = acl_new(acl->count)))
		return fail_memory(error);
	for (; sorted->count < acl->count; sorted->count++)
		sorted->entries[sorted->count] = acl->entries[sorted->count];
	qsort(sorted->entries, sorted->count, sizeof *sorted->entries, compare_entries);
	if ((result = check_parts(sorted, error)) < 0)
		free(sorted);
	else
		*copy = sorted;
	return result;
}

static uint32_t type_of(uint32_t who)
{
	return UINT32_C(1) << (who - NFSC_ACE_OWNER);
}

static bool decode_entry(XDR *xdr, uint32_t flags, nfsc_ace *entry)
{
	aclent3 wire;

	if (!xdr_aclent3(xdr, &wire))
		return false;
	for (uint32_t who = NFSC_ACE_OWNER; who <= NFSC_ACE_OTHER; who++) {
		if (type_of(who) != (wire.type & ~(uint32_t)NFSACL3_TYPE_DEFAULT))
			continue;
		/* Solaris sets further bits in a mask. */
		*entry = (nfsc_ace){.who = who,
		                    .id = is_named(who) ? wire.id : 0,
		                    .rights = wire.perm & ALL_RIGHTS,
		                    .flags = flags};
		return true;
	}
	return false;
}

/* On the wire even the smallest ACL has a mask, with the rights of the owning group. */
static void drop_idle_mask(struct part *part)
{
	nfsc_ace *mask = find(*part, NFSC_ACE_MASK);

	if (part->count == BASE_ENTRIES + 1 && mask && mask[-1].rights == mask->rights) {
		mask[0] = mask[1];
		part->count--;
	}
}

static int decode_part(XDR *xdr, uint32_t flags, nfsc_acl *acl, nfsc_error *error)
{
	struct part part = {.entries = acl->entries + acl->count};
	const char *flaw;
	aclhead3 head;

	if (!xdr_aclhead3(xdr, &head) || head.length > NFSACL3_ENTRIES_MAX ||
	    head.length != head.count)
		return FAIL_MALFORMED(error, "an ACL is cut short, or has over %d entries",
		                      NFSACL3_ENTRIES_MAX);
	for (; part.count < head.length; part.count++)
		if (!decode_entry(xdr, flags, &part.entries[part.count]))
			return FAIL_MALFORMED(error, "an entry of an ACL cannot be decoded");
	qsort(part.entries, part.count, sizeof *part.entries, compare_entries);
	if (part.count > 0 && (flaw = flaw_of(part)))
		return FAIL_MALFORMED(error, "an ACL %s", flaw);
	drop_idle_mask(&part);
	acl->count += part.count;
	return 0;
}

/* An upper bound on the entries that decoding will store. It consumes nothing. */
static size_t count_entries(XDR *xdr)
{
	u_int start = xdr_getpos(xdr);
	size_t count = 0;
	aclhead3 head;

	for (int i = 0; i < 2 && xdr_aclhead3(xdr, &head) && head.length <= NFSACL3_ENTRIES_MAX;
	     i++) {
		count += head.length;
		if (!xdr_setpos(xdr, xdr_getpos(xdr) + head.length * (u_int)sizeof(aclent3)))
			break;
	}
	xdr_setpos(xdr, start);
	return count;
}

int acl_decode(XDR *xdr, nfsc_acl **acl, nfsc_error *error)
{
	nfsc_acl *decoded = acl_new(count_entries(xdr));
	int result;

	if (!decoded)
		return fail_memory(error);
	if ((result = decode_part(xdr, 0, decoded, error)) < 0 ||
	    (result = decode_part(xdr, NFSC_ACE_DEFAULT, decoded, error)) < 0)
		free(decoded);
	else
		*acl = decoded;
	return result;
}

int acl_add_mode(nfsc_acl **acl, uint32_t mode, nfsc_error *error)
{
	uint32_t defaults = *acl ? (*acl)->count : 0;
	nfsc_acl *whole = acl_new(BASE_ENTRIES + (size_t)defaults);

	if (!whole)
		return fail_memory(error);
	whole->count = BASE_ENTRIES + defaults;
	whole->entries[0] = (nfsc_ace){.who = NFSC_ACE_OWNER, .rights = mode >> 6 & ALL_RIGHTS};
	whole->entries[1] =
		(nfsc_ace){.who = NFSC_ACE_OWNING_GROUP, .rights = mode >> 3 & ALL_RIGHTS};
	whole->entries[2] = (nfsc_ace){.who = NFSC_ACE_OTHER, .rights = mode & ALL_RIGHTS};
	for (uint32_t i = 0; i < defaults; i++)
		whole->entries[BASE_ENTRIES + i] = (*acl)->entries[i];
	free(*acl);
	*acl = whole;
	return 0;
}

bool acl_has_access(const nfsc_acl *acl)
{
	return acl->count > 0 && acl->entries[0].flags == 0;
}

bool acl_has_default(const nfsc_acl *acl)
{
	return acl->count > 0 && acl->entries[acl->count - 1].flags != 0;
}

/* Before the entry for others comes the mask or, without one, the owning group. */
uint32_t acl_mode(const nfsc_acl *acl)
{
	struct part part = part_of(acl, 0);

	return part.entries[0].rights << 6 | part.entries[part.count - 2].rights << 3 |
	       part.entries[part.count - 1].rights;
}

size_t acl_wire_size(const nfsc_acl *acl)
{
	return 2 * sizeof(aclhead3) + ((size_t)acl->count + 2) * sizeof(aclent3);
}

static void encode_entry(XDR *xdr, nfsc_ace entry, const nfsc_attrs *attrs)
{
	aclent3 wire = {.type = type_of(entry.who) | (entry.flags ? NFSACL3_TYPE_DEFAULT : 0),
	                .id = entry.id,
	                .perm = entry.rights};

	if (entry.who == NFSC_ACE_OWNER)
		wire.id = attrs->uid;
	else if (entry.who == NFSC_ACE_OWNING_GROUP)
		wire.id = attrs->gid;
	xdr_aclent3(xdr, &wire);
}

static void encode_part(XDR *xdr, struct part part, const nfsc_attrs *attrs)
{
	bool lacks_mask = part.count == BASE_ENTRIES;
	aclhead3 head = {.count = part.count + lacks_mask, .length = part.count + lacks_mask};

	xdr_aclhead3(xdr, &head);
	for (uint32_t i = 0; i < part.count; i++) {
		nfsc_ace entry = part.entries[i];

		encode_entry(xdr, entry, attrs);
		if (lacks_mask && entry.who == NFSC_ACE_OWNING_GROUP) {
			entry.who = NFSC_ACE_MASK;
			encode_entry(xdr, entry, attrs);
		}
	}
}

void acl_encode(XDR *xdr, const nfsc_acl *acl, const nfsc_attrs *attrs)
{
	encode_part(xdr, part_of(acl, 0), attrs);
	encode_part(xdr, part_of(acl, NFSC_ACE_DEFAULT), attrs);
}
