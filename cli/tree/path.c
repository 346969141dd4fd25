#include "path.h"

#include "../common/path.h"

#include <stdio.h>
#include <string.h>

char *path_join(const char *folder, const char *name)
{
	size_t length = strlen(folder);
	bool slash = length > 0 && *name && folder[length - 1] != '/';
	char *path;

	return asprintf(&path, "%s%s%s", folder, slash ? "/" : "", name) < 0 ? NULL : path;
}

char *path_folder(const char *path)
{
	size_t length = (size_t)(path_name(path) - path);

	return strndup(path, length > 1 ? length - 1 : length);
}

char *path_trim(const char *path)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return strndup(path, length);
}

bool path_is_dots(const char *name)
{
	return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static int rank(char byte)
{
	return byte == '\0' ? -2 : byte == '/' ? -1 : (unsigned char)byte;
}

int path_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return rank(*a) - rank(*b);
}
