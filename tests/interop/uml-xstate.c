/*
 * Preloaded into User-Mode Linux by with-knfsd. Linux 6.1's guest restores a process's vector
 * registers from a buffer of fixed size. The host refuses a buffer smaller than its own state, as
 * it is on processors with AMX. The guest never uses the extra registers, so the buffer is padded
 * with zeros. On other processors every call passes through unchanged.
 */
#include <stdint.h>
#include <string.h>

#if defined __linux__ && (defined __x86_64__ || defined __i386__)
#include <cpuid.h>
#include <dlfcn.h>
#include <elf.h>
#include <linux/ptrace.h>
#include <sys/uio.h>

enum { CPUID_XSAVE = 0xd };

long ptrace(int request, int pid, void *address, void *data);

static long (*real_ptrace)(int request, int pid, void *address, void *data);
static char state[64 * 1024]; /* the guest has one processor, and little stack */
static unsigned state_size;

__attribute__((constructor)) static void start(void)
{
	void *symbol = dlsym(RTLD_NEXT, "ptrace");
	unsigned unused;

	memcpy(&real_ptrace, &symbol, sizeof real_ptrace);
	__get_cpuid_count(CPUID_XSAVE, 0, &unused, &state_size, &unused, &unused);
}

long ptrace(int request, int pid, void *address, void *data)
{
	const struct iovec *given = data;
	struct iovec padded = {.iov_base = state, .iov_len = state_size};

	if (request != PTRACE_SETREGSET || (uintptr_t)address != NT_X86_XSTATE ||
	    given->iov_len >= state_size || state_size > sizeof state)
		return real_ptrace(request, pid, address, data);
	memcpy(state, given->iov_base, given->iov_len);
	return real_ptrace(request, pid, address, &padded);
}
#endif
