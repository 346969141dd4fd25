#include "acl_text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BASE_ENTRIES = 3, ENTRY_TEXT_MAX = sizeof ",default:group:4294967295:rwx" };

const char ace4_types[] = "ADUL";
const struct ace4_letter ace4_flags[] = {{'f', 0x1},  {'d', 0x2},  {'n', 0x4},
                                         {'i', 0x8},  {'S', 0x10}, {'F', 0x20},
                                         {'g', 0x40}, {'I', 0x80}, {0}};
const struct ace4_letter ace4_rights[] = {
	{'r', 0x1},     {'w', 0x2},     {'a', 0x4},     {'D', 0x40},     {'d', 0x10000},
	{'x', 0x20},    {'t', 0x80},    {'T', 0x100},   {'n', 0x8},      {'N', 0x10},
	{'c', 0x20000}, {'C', 0x40000}, {'o', 0x80000}, {'y', 0x100000}, {0}};

bool acl_is_nfs4(const nfsc_acl *acl)
{
	return acl && acl->model == NFSC_ACL_NFS4;
}

bool acl_is_extended(const nfsc_acl *acl)
{
	return acl && (acl_is_nfs4(acl) || acl->count > BASE_ENTRIES);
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

const char *ace4_special_name(uint32_t who)
{
	if (who == NFSC_ACE_OWNER)
		return "OWNER@";
	if (who == NFSC_ACE_OWNING_GROUP)
		return "GROUP@";
	return who == NFSC_ACE_OTHER ? "EVERYONE@" : NULL;
}

static void write_letters(FILE *stream, const struct ace4_letter *letters, uint32_t bits)
{
	for (; letters->letter; letters++)
		if (bits & letters->bit)
			fputc(letters->letter, stream);
}

/* What would end a field, an entry or a line gets an octal escape. */
static void write_ace4(FILE *stream, const nfsc_ace *entry, bool numeric)
{
	const char *name = ace_is_named(entry) ? entry->name : ace4_special_name(entry->who);

	fprintf(stream, "%c:", entry->type < strlen(ace4_types) ? ace4_types[entry->type] : '?');
	write_letters(stream, ace4_flags, entry->flags);
	fputc(':', stream);
	if (!name || (numeric && ace_is_named(entry) && entry->id != NFSC_ID_UNKNOWN))
		fprintf(stream, "%" PRIu32, entry->id);
	else
		for (; *name; name++)
			fprintf(stream, strchr("\\:,# \t\n\r", *name) ? "\\%03o" : "%c",
			        (unsigned char)*name);
	fputc(':', stream);
	write_letters(stream, ace4_rights, entry->rights);
}

static char *join_aces4(const nfsc_ace *entries, uint32_t count, bool numeric)
{
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);

	if (!stream)
		return NULL;
	for (uint32_t i = 0; i < count; i++) {
		fputs(i > 0 ? "," : "", stream);
		write_ace4(stream, &entries[i], numeric);
	}
	bool has_failed = ferror(stream);

	if (fclose(stream) == 0 && !has_failed)
		return text;
	free(text);
	return NULL;
}

char *ace4_text(const nfsc_ace *entry, bool numeric)
{
	return join_aces4(entry, 1, numeric);
}

char *acl_short_text(const nfsc_acl *acl)
{
	if (acl_is_nfs4(acl))
		return join_aces4(acl->entries, acl->count, false);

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
