#include "acl4_edit.h"

#include "../common/acl_text.h"
#include "../common/failure.h"
#include "../common/memory.h"
#include "../tree/access4.h"

#include <stdlib.h>
#include <string.h>

/* Beside a mode's rights, all may read the attributes and the ACL, and the owner may set them. */
enum { RIGHTS_OF_ALL = 0x120080, RIGHTS_OF_OWNER = 0x40100, MODE_ENTRIES_MAX = 6 };

static const char what[] = "cannot set the ACL";

/* Each class is denied what only a later one has. */
static void restate_mode(nfsc_acl *acl, uint32_t mode, bool is_directory)
{
	static const uint32_t classes[] = {NFSC_ACE_OWNER, NFSC_ACE_OWNING_GROUP, NFSC_ACE_OTHER};

	acl->count = 0;
	for (unsigned i = 0; i < COUNT_OF(classes); i++) {
		uint32_t bits = mode >> (6 - 3 * i), later = i == 0 ? mode >> 3 | mode : mode;
		uint32_t denied = access4_rights(later & ~bits, is_directory);

		if (denied)
			acl->entries[acl->count++] =
				(nfsc_ace){.who = classes[i], .rights = denied, .type = ACE4_DENY};
		acl->entries[acl->count++] =
			(nfsc_ace){.who = classes[i],
		                   .rights = access4_rights(bits, is_directory) | RIGHTS_OF_ALL |
		                             (i == 0 ? RIGHTS_OF_OWNER : 0U)};
	}
}

static void remove_matches(nfsc_acl *acl, const nfsc_ace *entry)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < acl->count; i++)
		if (!access4_entries_match(&acl->entries[i], entry))
			acl->entries[kept++] = acl->entries[i];
	acl->count = kept;
}

static void stop_inheritance(nfsc_acl *acl)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < acl->count; i++) {
		if (acl->entries[i].flags & ACE4_INHERIT_ONLY)
			continue;
		acl->entries[kept] = acl->entries[i];
		acl->entries[kept++].flags &= ~(uint32_t)ACE4_INHERITANCE;
	}
	acl->count = kept;
}

/* Where the next new entry goes, and how many just before that place are new. */
struct insertion {
	uint32_t at, count;
};

/* New entries go first, but for the owner's: Linux denies the owner whatever precedes those. */
static void put(nfsc_acl *acl, const nfsc_ace *entry, struct insertion *added)
{
	while (added->count == 0 && added->at < acl->count &&
	       acl->entries[added->at].who == NFSC_ACE_OWNER && entry->who != NFSC_ACE_OWNER)
		added->at++;
	for (uint32_t i = 0; i < acl->count; i++) {
		bool is_new = i < added->at && i >= added->at - added->count;

		if (!is_new && access4_entries_match(&acl->entries[i], entry)) {
			acl->entries[i].rights = entry->rights;
			return;
		}
	}
	nfsc_ace *place = acl->entries + added->at;

	memmove(place + 1, place, (acl->count++ - added->at++) * sizeof *place);
	*place = *entry;
	added->count++;
}

static void take_steps(const struct acl_edit *edit, nfsc_acl *acl, const nfsc_attrs *attrs)
{
	bool is_directory = attrs->type == NFSC_TYPE_DIRECTORY;
	struct insertion added = {0};

	for (const struct acl_step *step = edit->steps; step < edit->steps + edit->count; step++) {
		if (step->action == ACL_PUT) {
			put(acl, &step->entry, &added);
			continue;
		}
		added = (struct insertion){0};
		if (step->action == ACL_REMOVE)
			remove_matches(acl, &step->entry);
		else if (step->action == ACL_KEEP_BASE)
			restate_mode(acl, access4_without_acl(attrs->mode, acl), is_directory);
		else if (step->entry.flags == NFSC_ACE_DEFAULT)
			stop_inheritance(acl);
		else
			acl->count = 0;
	}
	if (!is_directory && edit->files_skip_defaults)
		stop_inheritance(acl);
}

/* Linux's server, for one, agrees to an ACL without inheritable entries, and keeps the old ones. */
static int check_inheritance_ended(nfsc *client, nfsc_node *node, nfsc_error *error)
{
	nfsc_acl *stored = nfsc_get_acl(client, node, "", 0, error);

	if (!stored)
		return -error->code;
	bool remains = acl_is_nfs4(stored) && access4_inheritance(stored).has_acl;

	free(stored);
	return remains ? failure_refuse(error, what,
	                                "the server agrees, and keeps the inheritable entries; "
	                                "remove them there, or with version=3")
	               : 0;
}

int acl4_edit_change(const struct acl_edit *edit, const nfsc_acl *old, nfsc *client,
                     nfsc_node *node, const nfsc_attrs *attrs, nfsc_error *error)
{
	if (edit->model == NFSC_ACL_POSIX)
		return failure_refuse(error, what,
		                      "it has an NFSv4 ACL: write entries such as A::1000:rw, or "
		                      "remove it with -b");
	if (!acl_is_nfs4(old) && acl_is_extended(old))
		return failure_refuse(error, what,
		                      "it has a POSIX ACL: write entries such as u:1000:rw");

	nfsc_acl acl = {.model = NFSC_ACL_NFS4,
	                .count = old->count,
	                .entries = must(calloc(old->count + edit->count + MODE_ENTRIES_MAX,
	                                       sizeof(nfsc_ace)))};

	memcpy(acl.entries, old->entries, old->count * sizeof(nfsc_ace));
	if (!acl_is_nfs4(old))
		restate_mode(&acl, attrs->mode, attrs->type == NFSC_TYPE_DIRECTORY);
	take_steps(edit, &acl, attrs);

	int result =
		access_acls_equal(old, &acl) ? 0 : nfsc_set_acl(client, node, "", 0, &acl, error);

	if (result == 0 && acl_is_nfs4(old) && access4_inheritance(old).has_acl &&
	    !access4_inheritance(&acl).has_acl)
		result = check_inheritance_ended(client, node, error);
	free(acl.entries);
	return result;
}
