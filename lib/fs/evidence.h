/* What a file's READs say of whether it has changed, which can spare the check a call. */
#ifndef FS_EVIDENCE_H
#define FS_EVIDENCE_H

#include <stdbool.h>
#include <stdint.h>

struct evidence {
	unsigned reads_started; /* up to 2 */
	bool has_changed;       /* attributes or an early end have shown it */
	bool has_bare_read;     /* a READ came with no attributes */
	int64_t latest_read_at; /* when it ended; 0 before the first */
};

void evidence_note_start(struct evidence *evidence);
void evidence_note_read(struct evidence *evidence, bool has_attrs, int64_t ended_at);
/* Whether all the bytes that were read are known to be of the file as it was opened. */
bool evidence_is_proof(const struct evidence *evidence, int64_t now);

#endif
