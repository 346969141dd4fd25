#include "fs/evidence.h"

#include "base/clock.h"
#include "base/macros.h"

#define STILL_NEWS (50 * MILLISECOND)

void evidence_note_start(struct evidence *evidence)
{
	evidence->reads_started += evidence->reads_started < 2;
}

void evidence_note_read(struct evidence *evidence, bool has_attrs, int64_t ended_at)
{
	evidence->has_bare_read |= !has_attrs;
	evidence->latest_read_at = GREATER(evidence->latest_read_at, ended_at);
}

/* Attributes that came with each READ vouch for its bytes, and the last must still be news. */
bool evidence_is_proof(const struct evidence *evidence, int64_t now)
{
	return !evidence->has_changed && evidence->latest_read_at != 0 &&
	       !evidence->has_bare_read &&
	       (evidence->reads_started == 1 || now - evidence->latest_read_at < STILL_NEWS);
}
