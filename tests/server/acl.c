/*
 * POSIX ACLs, kept in the served files' extended attributes: what they allow, and version 3 of
 * NFSACL. That has no RFC, so this does what Linux's server does.
 */
#include "server.h"

#include <endian.h>
#include <stdlib.h>
#include <sys/xattr.h>

enum { USER_OBJ = 1, USER = 2, GROUP_OBJ = 4, GROUP = 8, MASK = 16, OTHER = 32 };
enum { WANT_ACCESS = 1, WANT_ACCESS_COUNT = 2, WANT_DEFAULT = 4, WANT_DEFAULT_COUNT = 8 };
enum { ALL_WANTS = 15, DEFAULT_FLAG = 0x1000, ENTRIES_MAX = 1024, XATTR_VERSION = 2 };

static const char access_name[] = "system.posix_acl_access";
static const char default_name[] = "system.posix_acl_default";

struct entry {
	uint16_t tag, rights;
	uint32_t id;
};

struct acl {
	size_t count;
	struct entry entries[ENTRIES_MAX];
};

/* The attribute's value, in little-endian numbers. */
struct stored {
	uint32_t version;
	struct entry entries[ENTRIES_MAX];
};

/* It is its own inverse. */
static struct entry little_endian(struct entry entry)
{
	return (struct entry){.tag = htole16(entry.tag),
	                      .rights = htole16(entry.rights),
	                      .id = htole32(entry.id)};
}

static void load(const struct node *node, const char *name, struct acl *acl)
{
	struct stored stored;
	ssize_t size = getxattr(node_path(node), name, &stored, sizeof stored);
	acl->count = size > 0 ? (size_t)size / sizeof(struct entry) : 0;
	for (size_t i = 0; i < acl->count; i++)
		acl->entries[i] = little_endian(stored.entries[i]);
}

/* An ACL with no entries is removed. */
static status store(const struct node *node, const char *name, const struct acl *acl)
{
	struct stored stored = {.version = htole32(XATTR_VERSION)};
	for (size_t i = 0; i < acl->count; i++)
		stored.entries[i] = little_endian(acl->entries[i]);
	return status_of(setxattr(node_path(node), name, &stored,
	                          sizeof stored.version + acl->count * sizeof(struct entry), 0));
}

static unsigned rights_of(const struct acl *acl, unsigned tag, unsigned otherwise)
{
	for (size_t i = 0; i < acl->count; i++)
		if (acl->entries[i].tag == tag)
			return acl->entries[i].rights;
	return otherwise;
}

bool acl_allows(const struct call *call, const struct object *object, unsigned rights)
{
	struct acl acl = {0};
	mode_t mode = object->stat.st_mode;
	/* Linux does not look at an ACL whose mask is empty. */
	if (mode & S_IRWXG)
		load(object->node, access_name, &acl);
	bool member = in_group(call, object->stat.st_gid), granted = member && !acl.count;
	for (size_t i = 0; i < acl.count; i++) {
		const struct entry *entry = &acl.entries[i];
		if (entry->tag == USER && entry->id == call->user.uid)
			return (entry->rights & mode >> 3 & rights) == rights;
		if ((entry->tag == GROUP_OBJ && in_group(call, object->stat.st_gid)) ||
		    (entry->tag == GROUP && in_group(call, entry->id))) {
			member = true;
			granted |= (entry->rights & rights) == rights;
		}
	}
	return member ? granted && (mode >> 3 & rights) == rights : (mode & rights) == rights;
}

uint32_t acl_inherited_mode(const struct object *directory, uint32_t mode)
{
	struct acl acl;
	load(directory->node, default_name, &acl);
	unsigned group = rights_of(&acl, MASK, rights_of(&acl, GROUP_OBJ, 7));
	return mode & (~0777U | rights_of(&acl, USER_OBJ, 7) << 6 | group << 3 |
	               rights_of(&acl, OTHER, 7));
}

/* On the wire even the shortest ACL has a mask. */
static void set_minimal(struct acl *acl, unsigned mode)
{
	acl->count = 4;
	acl->entries[0] = (struct entry){.tag = USER_OBJ, .rights = mode >> 6 & 7};
	acl->entries[1] = (struct entry){.tag = GROUP_OBJ, .rights = mode >> 3 & 7};
	acl->entries[2] = (struct entry){.tag = MASK, .rights = mode >> 3 & 7};
	acl->entries[3] = (struct entry){.tag = OTHER, .rights = mode & 7};
}

static void put_acl(struct buffer *out, const struct stat *stat, const struct acl *acl,
                    bool with_entries, uint32_t flag)
{
	put32(out, (uint32_t)acl->count);
	put32(out, with_entries ? (uint32_t)acl->count : 0);
	for (size_t i = 0; with_entries && i < acl->count; i++) {
		const struct entry *entry = &acl->entries[i];
		put32(out, entry->tag | flag);
		put32(out, entry->tag == USER_OBJ        ? stat->st_uid
		           : entry->tag == GROUP_OBJ     ? stat->st_gid
		           : entry->tag & (USER | GROUP) ? entry->id
		                                         : 0);
		put32(out, entry->rights);
	}
}

status acl_getacl(struct call *call, struct buffer *out)
{
	const struct object *object = &call->object;
	struct acl access = {0}, inherited = {0};
	if (call->count & ~(uint32_t)ALL_WANTS)
		return STATUS_INVAL;
	if (call->count & (WANT_ACCESS | WANT_ACCESS_COUNT)) {
		load(object->node, access_name, &access);
		if (!access.count)
			set_minimal(&access, object->stat.st_mode);
	}
	if (call->count & (WANT_DEFAULT | WANT_DEFAULT_COUNT))
		load(object->node, default_name, &inherited);
	if (inherited.count == 3)
		set_minimal(&inherited, acl_inherited_mode(object, 0777));
	put_post_op(out, call, object);
	put32(out, call->count);
	put_acl(out, &object->stat, &access, call->count & WANT_ACCESS, 0);
	put_acl(out, &object->stat, &inherited, call->count & WANT_DEFAULT, DEFAULT_FLAG);
	return STATUS_OK;
}

static int by_tag_and_id(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	return a->tag != b->tag ? a->tag - b->tag : (a->id > b->id) - (a->id < b->id);
}

static void get_acl(struct reader *reader, bool wanted, struct acl *acl)
{
	uint32_t claimed = get32(reader), count = get32(reader);
	reader->failed |= count > ENTRIES_MAX || count != claimed;
	acl->count = 0;
	for (uint32_t i = 0; i < count && !reader->failed; i++) {
		uint32_t tag = get32(reader) & ~(uint32_t)DEFAULT_FLAG;
		uint32_t id = get32(reader), rights = get32(reader);
		reader->failed |= wanted && (tag > OTHER || (rights > 7 && tag != MASK));
		acl->entries[i] =
			(struct entry){.tag = (uint16_t)tag, .rights = rights & 7, .id = id};
		acl->count += wanted;
	}
	qsort(acl->entries, acl->count, sizeof *acl->entries, by_tag_and_id);
	if (acl->count == 4 && acl->entries[2].tag == MASK &&
	    acl->entries[2].rights == acl->entries[1].rights)
		acl->entries[2] = acl->entries[--acl->count];
}

/* Both ACLs are always replaced: the one that the call's mask leaves out is removed. */
status acl_setacl(struct call *call, struct buffer *out)
{
	const struct object *object = &call->object;
	struct acl access, inherited;
	get_acl(&call->data, call->count & WANT_ACCESS, &access);
	get_acl(&call->data, call->count & WANT_DEFAULT, &inherited);
	if (call->data.failed || call->data.left || call->count & ~(uint32_t)ALL_WANTS)
		return STATUS_GARBAGE_ARGS;
	if (S_ISLNK(object->stat.st_mode))
		return STATUS_NOTSUPP;
	if (!is_owner(call, &object->stat))
		return STATUS_PERM;
	status result = store(object->node, access_name, &access);
	if (result == STATUS_OK)
		result = store(object->node, default_name, &inherited);
	put_post_op(out, call, object);
	return result;
}
