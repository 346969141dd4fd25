#include "base/owner.h"

#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

void owner_claim(struct owner *owner)
{
#if HAVE_DECL_MADV_WIPEONFORK
	bool *mark = mmap(NULL, sizeof *mark, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
	                  -1, 0);

	if (mark != MAP_FAILED) {
		*mark = madvise(mark, sizeof *mark, MADV_WIPEONFORK) == 0;
		owner->mark = mark;
	}
#endif
	owner->process = getpid();
}

void owner_destroy(struct owner *owner)
{
	if (owner->mark)
		munmap(owner->mark, sizeof *owner->mark);
}

bool owner_is_claimed(const struct owner *owner)
{
	return owner->process != 0;
}

bool owner_is_another(const struct owner *owner)
{
	return owner_is_claimed(owner) && !(owner->mark && *owner->mark) &&
	       owner->process != getpid();
}
