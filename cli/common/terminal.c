#include "terminal.h"

#include "memory.h"

#include <locale.h>
#include <nfsclient.h>
#include <wchar.h>

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 80 };

bool terminal_is_capable(int fd)
{
	const char *name = getenv("TERM");

	return isatty(fd) && !(name && strcmp(name, "dumb") == 0);
}

size_t terminal_width(int fd)
{
	struct winsize size;

	return ioctl(fd, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : DEFAULT_WIDTH;
}

char *terminal_escape(const char *text)
{
	size_t size = nfsc_escape(NULL, 0, text) + 1;
	char *safe = must(malloc(size));

	nfsc_escape(safe, size, text);
	return safe;
}

/* Escaping leaves well-formed UTF-8. */
size_t terminal_text_width(const char *text)
{
	static bool has_locale;
	char *safe = terminal_escape(text);
	size_t size = strlen(safe) + 1;
	wchar_t *wide = must(calloc(size, sizeof *wide));

	if (!has_locale)
		setlocale(LC_CTYPE, "C.UTF-8");
	has_locale = true;

	int width = mbstowcs(wide, safe, size) < size ? wcswidth(wide, size) : -1;

	free(wide);
	free(safe);
	return width < 0 ? size - 1 : (size_t)width;
}
