#include "base/fork_guard.h"

#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

void fork_guard_arm(struct fork_guard *guard)
{
#if HAVE_DECL_MADV_WIPEONFORK
	bool *mark = mmap(NULL, sizeof *mark, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
	                  -1, 0);

	if (mark != MAP_FAILED) {
		*mark = madvise(mark, sizeof *mark, MADV_WIPEONFORK) == 0;
		guard->mark = mark;
	}
#endif
	guard->process = getpid();
}

void fork_guard_destroy(struct fork_guard *guard)
{
	if (guard->mark)
		munmap(guard->mark, sizeof *guard->mark);
}

bool fork_guard_is_armed(const struct fork_guard *guard)
{
	return guard->process != 0;
}

bool fork_guard_has_forked(const struct fork_guard *guard)
{
	return fork_guard_is_armed(guard) && !(guard->mark && *guard->mark) &&
	       guard->process != getpid();
}
