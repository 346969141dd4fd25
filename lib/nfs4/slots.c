#include "nfs4/slots.h"

#include "base/macros.h"

void slots_init(struct slots *slots, uint32_t count)
{
	*slots = (struct slots){.count = LESSER(count, SLOTS_MAX)};
	slots->limit = slots->count;
	for (unsigned i = 0; i < slots->count; i++)
		slots->items[i].sequence = 1;
}

int slots_take(struct slots *slots)
{
	for (unsigned i = 0; slots->taken < slots->count && i < slots->limit; i++)
		if (slots->items[i].state == SLOT_FREE) {
			slots->items[i].state = SLOT_BUSY;
			slots->taken++;
			return (int)i;
		}
	return SLOT_NONE;
}

unsigned slots_highest(const struct slots *slots)
{
	unsigned highest = slots->count - 1;

	while (highest > 0 && slots->items[highest].state == SLOT_FREE)
		highest--;
	return highest;
}

void slots_free(struct slots *slots, int slot, bool was_used)
{
	slots->items[slot].state = SLOT_FREE;
	slots->taken--;
	slots->items[slot].sequence += was_used;
}

void slots_abandon(struct slots *slots, int slot, uint32_t xid, int64_t now)
{
	slots->items[slot].state = SLOT_ABANDONED;
	slots->items[slot].xid = xid;
	slots->abandoned++;
	slots->changed_at = now;
}

/* If SEQUENCE failed in that reply, the slot's next call is misordered, and gets a new session. */
void slots_note_late_reply(struct slots *slots, uint32_t xid, int64_t now)
{
	for (unsigned i = 0; slots->abandoned > 0 && i < slots->count; i++)
		if (slots->items[i].state == SLOT_ABANDONED && slots->items[i].xid == xid) {
			slots_free(slots, (int)i, true);
			slots->abandoned--;
			slots->changed_at = now;
		}
}

void slots_set_target(struct slots *slots, uint32_t highest)
{
	slots->limit = LESSER(highest, slots->count - 1) + 1;
}

bool slots_are_clogged(const struct slots *slots)
{
	return 2 * slots->abandoned > slots->limit;
}
