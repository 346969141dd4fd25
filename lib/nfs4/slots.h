/* A session's slot table (RFC 5661, 2.10.6.1). It is handed the time, and takes no lock. */
#ifndef NFS4_SLOTS_H
#define NFS4_SLOTS_H

#include <stdbool.h>
#include <stdint.h>

enum { SLOTS_MAX = 256, SLOT_NONE = -1 };

struct slot {
	enum {
		SLOT_FREE,
		SLOT_BUSY,
		SLOT_ABANDONED /* its call was given up, and the reply has yet to come */
	} state;
	uint32_t sequence; /* of its present or next call */
	uint32_t xid;      /* of the call that was given up */
};

struct slots {
	unsigned count; /* that the session has */
	unsigned limit; /* that the server wants us to use now */
	unsigned taken; /* that are not free */
	unsigned abandoned;
	int64_t changed_at; /* when a slot was last abandoned, or such a one came back */
	struct slot items[SLOTS_MAX];
};

void slots_init(struct slots *slots, uint32_t count);
/* The lowest that is free, or SLOT_NONE. */
int slots_take(struct slots *slots);
/* The highest that is not free. */
unsigned slots_highest(const struct slots *slots);
/* `was_used` says whether the server took its sequence number. */
void slots_free(struct slots *slots, int slot, bool was_used);
void slots_abandon(struct slots *slots, int slot, uint32_t xid, int64_t now);
/* Frees the slot of the abandoned call that a late reply is for, if there is one. */
void slots_note_late_reply(struct slots *slots, uint32_t xid, int64_t now);
void slots_set_target(struct slots *slots, uint32_t highest);
/* Whether abandoned calls hold over half of the slots that may be used. */
bool slots_are_clogged(const struct slots *slots);

#endif
