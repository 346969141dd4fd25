#include "access.h"

#include "../common/acl_text.h"
#include "../common/path.h"
#include "../common/tool.h"
#include "access4.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { ALL_RIGHTS = 07 };

int access_read_acl(struct place place, nfsc_acl **acl, nfsc_error *error)
{
	*acl = place.tree->get_acl(place, error);
	if (!*acl)
		return error->code == ENOTSUP ? 0 : -error->code;
	if (!acl_is_extended(*acl)) {
		free(*acl);
		*acl = NULL;
	}
	return 0;
}

bool access_acls_equal(const nfsc_acl *a, const nfsc_acl *b)
{
	if (!a || !b || a->count != b->count || a->model != b->model)
		return a == b;
	for (uint32_t i = 0; i < a->count; i++) {
		const nfsc_ace *ours = &a->entries[i];
		const nfsc_ace *theirs = &b->entries[i];

		if (ours->rights != theirs->rights)
			return false;
		if (acl_is_nfs4(a) ? !access4_entries_match(ours, theirs)
		                   : ours->who != theirs->who || ours->id != theirs->id ||
		                             ours->flags != theirs->flags)
			return false;
	}
	return true;
}

int access_init(struct access *access, uint32_t mode, const nfsc_acl *acl, nfsc_error *error)
{
	size_t size = sizeof *acl;

	*access = (struct access){.mode = mode};
	if (!acl)
		return 0;
	for (const nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++)
		size += sizeof *entry + (entry->name ? strlen(entry->name) + 1 : 0);
	if (!(access->acl = malloc(size)))
		return nfsc_error_set(error, ENOMEM, "cannot copy the ACL");

	nfsc_ace *entries = memcpy(access->acl + 1, acl->entries, acl->count * sizeof *entries);
	char *names = (char *)(entries + acl->count);

	*access->acl = (nfsc_acl){.model = acl->model, .count = acl->count, .entries = entries};
	for (nfsc_ace *entry = entries; entry < entries + acl->count; entry++) {
		if (!entry->name)
			continue;
		size = strlen(entry->name) + 1;
		entry->name = memcpy(names, entry->name, size);
		names += size;
	}
	return 0;
}

/*
 * A change of the mode may rewrite or discard the ACL (RFC 5661, 6.4.1.1), which is
 * then set again.
 */
int access_settle_mode(struct place place, struct access *access, uint32_t *has, nfsc_error *error)
{
	nfsc_change change = {.set = NFSC_SET_MODE, .mode = access->mode};
	nfsc_acl *stored = NULL;
	nfsc_attrs attrs;
	int result;

	if (*has == access->mode)
		return 0;
	if ((result = place.tree->setattr(place, &change, error)) == 0 &&
	    (result = access_read_acl(place, &stored, error)) == 0 &&
	    !access_acls_equal(stored, access->acl))
		result = place.tree->set_acl(place, access->acl, error);
	free(stored);
	if (result < 0)
		return result;

	struct tree_node *node = place.tree->lookup(place, NFSC_NOFOLLOW, &attrs, error);

	if (!node)
		return -error->code;
	place.tree->unref(node);
	*has = access->mode = attrs.mode;
	return 0;
}

const nfsc_acl *access_as_acl(const struct access *access, nfsc_acl *room, nfsc_ace entries[3])
{
	entries[0] = (nfsc_ace){.who = NFSC_ACE_OWNER, .rights = access->mode >> 6 & ALL_RIGHTS};
	entries[1] =
		(nfsc_ace){.who = NFSC_ACE_OWNING_GROUP, .rights = access->mode >> 3 & ALL_RIGHTS};
	entries[2] = (nfsc_ace){.who = NFSC_ACE_OTHER, .rights = access->mode & ALL_RIGHTS};
	*room = (nfsc_acl){.model = NFSC_ACL_POSIX, .count = 3, .entries = entries};
	return access->acl ? access->acl : room;
}

static nfsc_ace *find(const nfsc_acl *acl, uint32_t who, uint32_t flags)
{
	for (uint32_t i = 0; acl && i < acl->count; i++)
		if (acl->entries[i].who == who && acl->entries[i].flags == flags)
			return &acl->entries[i];
	return NULL;
}

/* The entry that the three bits of a mode at `shift` stand for. */
static nfsc_ace *find_class(const nfsc_acl *acl, unsigned shift, uint32_t flags)
{
	nfsc_ace *mask = find(acl, NFSC_ACE_MASK, flags);

	if (shift == 3)
		return mask ? mask : find(acl, NFSC_ACE_OWNING_GROUP, flags);
	return find(acl, shift ? NFSC_ACE_OWNER : NFSC_ACE_OTHER, flags);
}

void access_set_mode(struct access *access, uint32_t mode)
{
	if (acl_is_nfs4(access->acl)) {
		access4_set_mode(access, mode);
		return;
	}
	access->mode = mode;
	for (unsigned shift = 0; shift <= 6; shift += 3) {
		nfsc_ace *entry = find_class(access->acl, shift, 0);

		if (entry)
			entry->rights = mode >> shift & ALL_RIGHTS;
	}
}

/* The rights that every entry of one kind has, through the mask. */
static uint32_t shared_rights(uint32_t mode, const nfsc_acl *acl, uint32_t who)
{
	uint32_t mask = mode >> 3 & ALL_RIGHTS;
	uint32_t rights = who == NFSC_ACE_OWNING_GROUP ? mask : ALL_RIGHTS;

	for (uint32_t i = 0; acl && i < acl->count; i++)
		if (acl->entries[i].who == who && !acl->entries[i].flags)
			rights &= acl->entries[i].rights & mask;
	return rights;
}

/* A named user falls to the group or to the others, and a named group's members to the others. */
uint32_t access_without_acl(uint32_t mode, const nfsc_acl *acl)
{
	if (acl_is_nfs4(acl))
		return access4_without_acl(mode, acl);

	uint32_t users = shared_rights(mode, acl, NFSC_ACE_USER);
	uint32_t group = users & shared_rights(mode, acl, NFSC_ACE_OWNING_GROUP);
	uint32_t others = users & shared_rights(mode, acl, NFSC_ACE_GROUP) & mode;

	return (mode & ~077U) | group << 3 | others;
}

void access_drop_acl(struct access *access)
{
	access->mode = access_without_acl(access->mode, access->acl);
	free(access->acl);
	access->acl = NULL;
}

/* The old group's members fall to the others, and anybody may be in the new group. */
void access_change_group(struct access *access)
{
	if (acl_is_nfs4(access->acl)) {
		access4_change_group(access);
		return;
	}

	uint32_t others =
		access->mode & shared_rights(access->mode, access->acl, NFSC_ACE_OWNING_GROUP);
	uint32_t group = others & shared_rights(access->mode, access->acl, NFSC_ACE_GROUP);
	uint32_t mode = (access->mode & ~(uint32_t)ALL_RIGHTS) | others;
	nfsc_ace *entry = find(access->acl, NFSC_ACE_OWNING_GROUP, 0);

	if (entry && find(access->acl, NFSC_ACE_MASK, 0))
		entry->rights &= group;
	else
		mode = (mode & ~070U) | group << 3;
	access_set_mode(access, mode);
}

bool access_depends_on_group(const struct access *access)
{
	uint32_t others = access->mode & ALL_RIGHTS;

	if (acl_is_nfs4(access->acl))
		return access4_depends_on_group(access->acl);
	return shared_rights(access->mode, access->acl, NFSC_ACE_OWNING_GROUP) != others ||
	       (others & ~shared_rights(access->mode, access->acl, NFSC_ACE_GROUP)) != 0;
}

int access_read_inheritance(struct place directory, struct inheritance *inheritance,
                            nfsc_error *error)
{
	nfsc_acl *acl;

	/* If the directory is barred, so is the change that follows, with the better message. */
	if (access_read_acl(directory, &acl, error) < 0 && error->kind != NFSC_KIND_DENIED)
		return -error->code;
	if (acl_is_nfs4(acl)) {
		*inheritance = access4_inheritance(acl);
		free(acl);
		return 0;
	}
	inheritance->has_acl = find(acl, NFSC_ACE_OWNER, NFSC_ACE_DEFAULT) != NULL;
	inheritance->umask = inheritance->has_acl ? 0777 : tool_umask();
	for (unsigned shift = 0; shift <= 6; shift += 3) {
		const nfsc_ace *entry = find_class(acl, shift, NFSC_ACE_DEFAULT);

		if (entry)
			inheritance->umask &= ~(entry->rights << shift);
	}
	free(acl);
	return 0;
}

int access_umask_at(struct tree *tree, const char *path, uint32_t *umask, nfsc_error *error)
{
	struct inheritance inheritance = {.umask = tool_umask()};
	char *above = path_tidy(path);
	int result = above ? -ENOENT : nfsc_error_set(error, ENOMEM, "cannot look up");

	/* The final "/." follows a symlink. */
	for (char *slash;
	     above && result == -ENOENT && (slash = strrchr(above, '/')) && slash[1];) {
		memcpy(slash, "/.", sizeof "/.");
		result = access_read_inheritance(place_at(tree, NULL, above), &inheritance, error);
		*slash = '\0';
	}
	free(above);
	*umask = inheritance.umask;
	/* Any other failure is met again by the change itself, with the better message. */
	return result < 0 && (error->kind == NFSC_KIND_UNREACHABLE || result == -ENOMEM) ? result
	                                                                                 : 0;
}
