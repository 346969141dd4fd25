#include "acl_edit.h"

#include "../common/acl_text.h"
#include "../common/failure.h"
#include "../common/memory.h"

#include <stdlib.h>
#include <string.h>

/* Filling in adds at most three base entries and two masks. */
enum { RIGHT_EXECUTE = 1, FILLED_IN_MAX = 5 };

static const char what[] = "cannot set the ACL";
static const uint32_t base_entries[] = {NFSC_ACE_OWNER, NFSC_ACE_OWNING_GROUP, NFSC_ACE_OTHER};

void acl_edit_add(struct acl_edit *edit, enum acl_action action, nfsc_ace entry)
{
	edit->steps = must_grow(edit->steps, edit->count, sizeof *edit->steps);
	edit->steps[edit->count++] = (struct acl_step){.action = action, .entry = entry};
}

static nfsc_ace *find(const nfsc_acl *acl, uint32_t part, uint32_t who, uint32_t id)
{
	for (nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++)
		if (entry->flags == part && entry->who == who && entry->id == id)
			return entry;
	return NULL;
}

static void put(nfsc_acl *acl, nfsc_ace entry)
{
	nfsc_ace *place = find(acl, entry.flags, entry.who, entry.id);

	*(place ? place : &acl->entries[acl->count++]) = entry;
}

static bool is_extra(const nfsc_ace *entry)
{
	return ace_is_named(entry) || entry->who == NFSC_ACE_MASK;
}

static bool removes(const struct acl_step *step, const nfsc_ace *entry)
{
	if (entry->flags != step->entry.flags)
		return false;
	if (step->action == ACL_REMOVE)
		return entry->who == step->entry.who && entry->id == step->entry.id;
	return step->action == ACL_CLEAR || is_extra(entry);
}

static void take_away(nfsc_acl *acl, const struct acl_step *step)
{
	const nfsc_ace *mask = find(acl, step->entry.flags, NFSC_ACE_MASK, 0);
	nfsc_ace *group = find(acl, step->entry.flags, NFSC_ACE_OWNING_GROUP, 0);
	uint32_t kept = 0;

	/* The group must not gain what the mask denied it. */
	if (step->action == ACL_KEEP_BASE && mask && group)
		group->rights &= mask->rights;
	for (uint32_t i = 0; i < acl->count; i++)
		if (!removes(step, &acl->entries[i]))
			acl->entries[kept++] = acl->entries[i];
	acl->count = kept;
}

/* What one part of an ACL, the access one or the default one, holds. */
struct summary {
	bool has_entries, has_extras;
	uint32_t all_rights, masked_rights;
};

static struct summary summarize(const nfsc_acl *acl, uint32_t part)
{
	struct summary summary = {0};

	for (const nfsc_ace *entry = acl->entries; entry < acl->entries + acl->count; entry++) {
		if (entry->flags != part)
			continue;
		summary.has_entries = true;
		summary.has_extras |= is_extra(entry);
		summary.all_rights |= entry->rights;
		summary.masked_rights |= ace_is_masked(entry) ? entry->rights : 0;
	}
	return summary;
}

static void grant(nfsc_acl *acl, nfsc_ace entry, bool is_directory)
{
	if (entry.rights & RIGHT_EXECUTE_IF_ANY)
		entry.rights |= is_directory
		                        ? RIGHT_EXECUTE
		                        : summarize(acl, entry.flags).all_rights & RIGHT_EXECUTE;
	entry.rights &= ~(uint32_t)RIGHT_EXECUTE_IF_ANY;
	put(acl, entry);
}

/* A default ACL takes the base entries that it lacks from the access ACL. */
static int complete_base(nfsc_acl *acl, uint32_t part, nfsc_error *error)
{
	for (size_t i = 0; i < COUNT_OF(base_entries); i++) {
		const nfsc_ace *model = find(acl, 0, base_entries[i], 0);

		if (!model)
			return failure_refuse(error, what,
			                      "it needs the entries user::, group:: and other::");
		if (!find(acl, part, model->who, 0))
			put(acl,
			    (nfsc_ace){.who = model->who, .rights = model->rights, .flags = part});
	}
	return 0;
}

static int update_mask(const struct acl_edit *edit, nfsc_acl *acl, uint32_t part, bool was_given,
                       nfsc_error *error)
{
	struct summary summary = summarize(acl, part);
	const nfsc_ace *group = find(acl, part, NFSC_ACE_OWNING_GROUP, 0);
	nfsc_ace mask = {.who = NFSC_ACE_MASK, .rights = summary.masked_rights, .flags = part};

	if (!summary.has_extras)
		return 0;
	if (edit->recalculate != MASK_ALWAYS && (edit->recalculate == MASK_NEVER || was_given)) {
		if (find(acl, part, NFSC_ACE_MASK, 0))
			return 0;
		if (was_given || !group)
			return failure_refuse(error, what,
			                      "it needs a mask while it names users or groups");
		mask.rights = group->rights;
	}
	put(acl, mask);
	return 0;
}

static int edit_part(const struct acl_edit *edit, nfsc_acl *acl, uint32_t part, bool is_directory,
                     nfsc_error *error)
{
	bool is_touched = false, mask_given = false;

	for (size_t i = 0; i < edit->count; i++) {
		const struct acl_step *step = &edit->steps[i];

		if (step->entry.flags != part)
			continue;
		is_touched = true;
		mask_given |= step->entry.who == NFSC_ACE_MASK;
		if (step->action == ACL_PUT)
			grant(acl, step->entry, is_directory);
		else
			take_away(acl, step);
	}
	if (!is_touched || (part == NFSC_ACE_DEFAULT && !summarize(acl, part).has_entries))
		return 0;
	if (part == NFSC_ACE_DEFAULT && !is_directory)
		return failure_refuse(error, what, "only a directory can have a default ACL");
	int result = complete_base(acl, part, error);

	return result < 0 ? result : update_mask(edit, acl, part, mask_given, error);
}

int acl_edit_apply(const struct acl_edit *edit, const nfsc_acl *old, bool is_directory,
                   nfsc_acl *edited, nfsc_error *error)
{
	*edited = *old;
	edited->entries = must(calloc(old->count + edit->count + FILLED_IN_MAX, sizeof(nfsc_ace)));
	memcpy(edited->entries, old->entries, old->count * sizeof(nfsc_ace));

	int result = edit_part(edit, edited, 0, is_directory, error);

	if (result < 0 || (!is_directory && edit->files_skip_defaults))
		return result;
	return edit_part(edit, edited, NFSC_ACE_DEFAULT, is_directory, error);
}

bool acl_same_entries(const nfsc_acl *a, const nfsc_acl *b)
{
	for (const nfsc_ace *entry = a->entries; entry < a->entries + a->count; entry++) {
		const nfsc_ace *other = find(b, entry->flags, entry->who, entry->id);

		if (!other || other->rights != entry->rights)
			return false;
	}
	return a->count == b->count;
}
