#include "acl_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { BASE_ENTRIES = 3, ENTRY_TEXT_MAX = sizeof ",default:group:4294967295:rwx" };

bool acl_is_extended(const nfsc_acl *acl)
{
	return acl && acl->count > BASE_ENTRIES;
}

const char *acl_tag_text(uint32_t who)
{
	switch (who) {
	case NFSC_ACE_OWNER:
	case NFSC_ACE_USER:
		return "user";
	case NFSC_ACE_OWNING_GROUP:
	case NFSC_ACE_GROUP:
		return "group";
	case NFSC_ACE_MASK:
		return "mask";
	default:
		return "other";
	}
}

const char *acl_rights_text(uint32_t rights)
{
	static const char *const texts[] = {"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"};

	return texts[rights & 7];
}

bool ace_is_named(const nfsc_ace *entry)
{
	return entry->who == NFSC_ACE_USER || entry->who == NFSC_ACE_GROUP;
}

bool ace_is_masked(const nfsc_ace *entry)
{
	return ace_is_named(entry) || entry->who == NFSC_ACE_OWNING_GROUP;
}

char *acl_short_text(const nfsc_acl *acl)
{
	char *text = calloc((size_t)acl->count + 1, ENTRY_TEXT_MAX);
	char *end = text;

	for (uint32_t i = 0; text && i < acl->count; i++) {
		const nfsc_ace *entry = &acl->entries[i];
		char id[sizeof "4294967295"] = "";

		if (ace_is_named(entry))
			snprintf(id, sizeof id, "%" PRIu32, entry->id);
		end += snprintf(end, ENTRY_TEXT_MAX, "%s%s%s:%s:%s", i > 0 ? "," : "",
		                entry->flags & NFSC_ACE_DEFAULT ? "default:" : "",
		                acl_tag_text(entry->who), id, acl_rights_text(entry->rights));
	}
	return text;
}
