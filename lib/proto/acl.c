#include "proto/acl.h"

#include "base/error.h"
#include "proto/acl4.h"

#include <stdlib.h>

nfsc_acl *acl_new(size_t capacity)
{
	nfsc_acl *acl = calloc(1, sizeof *acl + capacity * sizeof *acl->entries);

	if (acl)
		*acl = (nfsc_acl){.model = NFSC_ACL_POSIX, .entries = (nfsc_ace *)(acl + 1)};
	return acl;
}

bool acl_is_named(uint32_t who)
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

void acl_sort(nfsc_ace *entries, size_t count)
{
	qsort(entries, count, sizeof *entries, compare_entries);
}

struct acl_part acl_part_of(const nfsc_acl *acl, uint32_t flags)
{
	uint32_t split = 0;

	while (split < acl->count && acl->entries[split].flags == 0)
		split++;
	if (flags == 0)
		return (struct acl_part){.entries = acl->entries, .count = split};
	return (struct acl_part){.entries = acl->entries + split, .count = acl->count - split};
}

nfsc_ace *acl_find(struct acl_part part, uint32_t who)
{
	for (uint32_t i = 0; i < part.count; i++)
		if (part.entries[i].who == who)
			return &part.entries[i];
	return NULL;
}

const char *acl_flaw_of(struct acl_part part)
{
	if (part.count > ACL_ENTRIES_MAX)
		return "has more than 1024 entries";
	for (uint32_t i = 1; i < part.count; i++)
		if (compare_entries(&part.entries[i - 1], &part.entries[i]) == 0)
			return "has two entries for the same user, group or class";
	if (!acl_find(part, NFSC_ACE_OWNER) || !acl_find(part, NFSC_ACE_OWNING_GROUP) ||
	    !acl_find(part, NFSC_ACE_OTHER))
		return "needs an entry each for the owner, the owning group and others";
	if (part.count > ACL_BASE_ENTRIES && !acl_find(part, NFSC_ACE_MASK))
		return "names a user or a group, and so needs a mask";
	return NULL;
}

static bool is_posix_entry(const nfsc_ace *entry)
{
	return entry->who >= NFSC_ACE_OWNER && entry->who <= NFSC_ACE_OTHER &&
	       entry->rights <= ACL_ALL_RIGHTS && !(entry->flags & ~(uint32_t)NFSC_ACE_DEFAULT) &&
	       entry->type == 0 && entry->reserved32 == 0 && !entry->name &&
	       (acl_is_named(entry->who) ? entry->id != UINT32_MAX : entry->id == 0);
}

static int check_parts(const nfsc_acl *acl, nfsc_error *error)
{
	const char *flaw = acl_flaw_of(acl_part_of(acl, 0));

	if (flaw)
		return FAIL_USAGE(error, "the ACL %s", flaw);
	if (acl_has_default(acl) && (flaw = acl_flaw_of(acl_part_of(acl, NFSC_ACE_DEFAULT))))
		return FAIL_USAGE(error, "the default ACL %s", flaw);
	return 0;
}

int acl_copy(const nfsc_acl *acl, nfsc_acl **copy, nfsc_error *error)
{
	nfsc_acl *sorted;
	int result;

	if (acl->model == NFSC_ACL_NFS4)
		return acl4_copy(acl, copy, error);
	if (acl->model != NFSC_ACL_POSIX || (acl->count > 0 && !acl->entries))
		return FAIL_USAGE(error, "the ACL has an unknown model, or its entries are null");
	if (acl->count > 2 * ACL_ENTRIES_MAX)
		return FAIL_USAGE(error, "the ACL has more than %d entries", ACL_ENTRIES_MAX);
	for (uint32_t i = 0; i < acl->count; i++)
		if (!is_posix_entry(&acl->entries[i]))
			return FAIL_USAGE(error, "entry %u of the ACL is no valid POSIX entry", i);
	if (!(sorted = acl_new(acl->count)))
		return fail_memory(error);
	for (; sorted->count < acl->count; sorted->count++)
		sorted->entries[sorted->count] = acl->entries[sorted->count];
	acl_sort(sorted->entries, sorted->count);
	if ((result = check_parts(sorted, error)) < 0)
		free(sorted);
	else
		*copy = sorted;
	return result;
}

int acl_add_mode(nfsc_acl **acl, uint32_t mode, nfsc_error *error)
{
	uint32_t defaults = *acl ? (*acl)->count : 0;
	nfsc_acl *whole = acl_new(ACL_BASE_ENTRIES + (size_t)defaults);

	if (!whole)
		return fail_memory(error);
	whole->count = ACL_BASE_ENTRIES + defaults;
	whole->entries[0] = (nfsc_ace){.who = NFSC_ACE_OWNER, .rights = mode >> 6 & ACL_ALL_RIGHTS};
	whole->entries[1] =
		(nfsc_ace){.who = NFSC_ACE_OWNING_GROUP, .rights = mode >> 3 & ACL_ALL_RIGHTS};
	whole->entries[2] = (nfsc_ace){.who = NFSC_ACE_OTHER, .rights = mode & ACL_ALL_RIGHTS};
	for (uint32_t i = 0; i < defaults; i++)
		whole->entries[ACL_BASE_ENTRIES + i] = (*acl)->entries[i];
	free(*acl);
	*acl = whole;
	return 0;
}

bool acl_has_access(const nfsc_acl *acl)
{
	return acl->model == NFSC_ACL_NFS4 || (acl->count > 0 && acl->entries[0].flags == 0);
}

bool acl_has_default(const nfsc_acl *acl)
{
	return acl->model == NFSC_ACL_POSIX && acl->count > 0 &&
	       acl->entries[acl->count - 1].flags != 0;
}

/* Before the entry for others comes the mask or, without one, the owning group. */
uint32_t acl_mode(const nfsc_acl *acl)
{
	struct acl_part part = acl_part_of(acl, 0);

	return part.entries[0].rights << 6 | part.entries[part.count - 2].rights << 3 |
	       part.entries[part.count - 1].rights;
}
