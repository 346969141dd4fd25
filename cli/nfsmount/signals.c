#include "signals.h"

#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BIT(signal) (UINT64_C(1) << ((signal)-1))
#define ENDING (BIT(SIGKILL) | BIT(SIGTERM) | BIT(SIGINT) | BIT(SIGHUP) | BIT(SIGQUIT))
#define ROUTINE                                                                                    \
	(BIT(SIGCHLD) | BIT(SIGURG) | BIT(SIGWINCH) | BIT(SIGPROF) | BIT(SIGVTALRM) | BIT(SIGIO) | \
	 BIT(SIGCONT) | BIT(SIGSTOP) | BIT(SIGTSTP) | BIT(SIGTTIN) | BIT(SIGTTOU))

/* As in proc(5): the flags are the seventh field after the name. */
enum { FLAGS_FIELD = 7, FLAG_EXITING = 4, TEXT_MAX = 8192 };

static bool read_file(pid_t thread, const char *name, char text[TEXT_MAX])
{
	char path[64];
	FILE *file;

	snprintf(path, sizeof path, "/proc/%ld/%s", (long)thread, name);
	if (!(file = fopen(path, "re")))
		return false;
	text[fread(text, 1, TEXT_MAX - 1, file)] = '\0';
	return fclose(file) == 0;
}

static uint64_t mask_after(const char *text, const char *label)
{
	const char *line = strstr(text, label);

	return line ? strtoull(line + strlen(label), NULL, 16) : 0;
}

enum pending signals_pending(pid_t thread)
{
	char text[TEXT_MAX];

	if (!read_file(thread, "status", text) || !strstr(text, "\nSigBlk:"))
		return PENDING_UNKNOWN;

	uint64_t pending = (mask_after(text, "\nSigPnd:") | mask_after(text, "\nShdPnd:")) &
	                   ~mask_after(text, "\nSigBlk:");

	if (pending & ENDING)
		return PENDING_END;
	return pending & ~ROUTINE ? PENDING_OTHER : PENDING_NOTHING;
}

bool signals_is_exiting(pid_t thread)
{
	char text[TEXT_MAX];
	const char *field = read_file(thread, "stat", text) ? strrchr(text, ')') : NULL;

	for (int i = 0; field && i < FLAGS_FIELD; i++)
		field = strchr(field + 1, ' ');
	return field && (strtoul(field, NULL, 10) & FLAG_EXITING);
}
