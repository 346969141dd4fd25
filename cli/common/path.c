#include "path.h"

#include "memory.h"

#include <stdlib.h>
#include <string.h>

char *path_tidy(const char *path)
{
	char *tidy = must(malloc(strlen(path) + 2));
	char *end = tidy;

	while (*(path += strspn(path, "/"))) {
		size_t length = strcspn(path, "/");

		if (length != 1 || *path != '.') {
			*end++ = '/';
			end = stpncpy(end, path, length);
		}
		path += length;
	}
	if (end == tidy)
		*end++ = '/';
	*end = '\0';
	return tidy;
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

char *path_parent(const char *path)
{
	size_t length = (size_t)(path_name(path) - path);

	return must(strndup(path, length > 1 ? length - 1 : 1));
}

bool path_ends_with_slash(const char *path)
{
	return *path && path[strlen(path) - 1] == '/';
}

bool path_ends_with_dots(const char *path)
{
	size_t end = strlen(path);

	while (end > 0 && path[end - 1] == '/')
		end--;
	size_t start = end;

	while (start > 0 && path[start - 1] == '.')
		start--;
	return end > start && end - start <= 2 && (start == 0 || path[start - 1] == '/');
}

bool path_is_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return length == 0 || (strncmp(path, folder, length) == 0 && path[length] == '/');
}
