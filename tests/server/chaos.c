/* Random faults of the kinds that a client must ride out. */
#include "server.h"

#include <string.h>

enum { DEFAULT_PERCENT = 5, CALLS_BETWEEN_STALE = 300 };

static const struct {
	enum word action;
	unsigned weight;
	struct value value;
} faults[] = {
	{DO_CUT, 2, {"before", 0, 0}},
	{DO_CUT, 2, {"after", 0, 0}},
	{DO_CUT, 2, {"mid", 0, 0}},
	{DO_DROP, 1, {"reply", 0, 0}},
	{DO_JITTER, 6, {"#", 1, 30}},
	{DO_DOUBLE, 4, {"", 0, 0}},
	{DO_WRONG_XID, 2, {"", 0, 0}},
	{DO_FRAGMENTS, 4, {"", 0, 0}},
	{DO_SHORT, 8, {"", 0, 0}},
	{DO_BARE, 4, {"", 0, 0}},
	{DO_STATUS, 3, {"JUKEBOX", 1, STATUS_JUKEBOX}},
	{DO_STATUS, 2, {"STALE", 1, STATUS_STALE}},
	{DO_RESTART, 1, {"", 0, 0}},
	{DO_LOSE, 1, {"", 0, 0}},
};

static size_t pick(void)
{
	uint64_t total = 0;
	for (size_t i = 0; i < COUNT(faults); i++)
		total += faults[i].weight;
	size_t index = 0;
	for (uint64_t left = random_below(total); left >= faults[index].weight; index++)
		left -= faults[index].weight;
	return index;
}

static bool may_drop(uint32_t xid)
{
	static struct buffer dropped;
	for (size_t at = 0; at < dropped.size; at += sizeof xid)
		if (memcmp(dropped.bytes + at, &xid, sizeof xid) == 0)
			return false;
	put_bytes(&dropped, &xid, sizeof xid);
	return true;
}

/* A client resolves a path again only once, so its second try must not meet another STALE. */
static bool may_go_stale(const struct object *object, uint64_t calls)
{
	static uint64_t quiet_until;
	if (!object->node || object->node == object->export->root || object->node->called_stale ||
	    calls < quiet_until)
		return false;
	object->node->called_stale = true;
	quiet_until = calls + CALLS_BETWEEN_STALE;
	return true;
}

void chaos_apply(struct call *call)
{
	static uint64_t calls;
	uint64_t percent = plan_number(&call->plan, DO_CHAOS, DEFAULT_PERCENT);
	call->plan.words[DO_CHAOS].text = NULL;
	calls++;
	if (random_below(100) >= percent)
		return;
	size_t index = pick();
	enum word action = faults[index].action;
	if (action == DO_DROP && call->procedure && call->procedure->changes) {
		/* A client waits for a change's reply for as long as the connection lives. */
		call->plan.words[DO_CUT] = (struct value){.text = "after"};
		return;
	}
	if (action == DO_DROP && !may_drop(call->xid))
		return;
	if (action == DO_STATUS && !call->object.node)
		return;
	if (faults[index].value.number == STATUS_STALE && !may_go_stale(&call->object, calls))
		return;
	call->plan.words[action] = faults[index].value;
}
