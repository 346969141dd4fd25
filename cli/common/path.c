#include "path.h"

#include <stdlib.h>
#include <string.h>

char *path_join(const char *folder, const char *name)
{
	size_t length = strlen(folder);
	size_t name_size = strlen(name) + 1;
	char *path = malloc(length + 1 + name_size);

	if (!path)
		return NULL;
	char *end = stpcpy(path, folder);

	if (length > 0 && *name && end[-1] != '/')
		*end++ = '/';
	memcpy(end, name, name_size);
	return path;
}

char *path_trim(const char *path)
{
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		length--;
	return strndup(path, length);
}

char *path_tidy(const char *path)
{
	char *tidy = malloc(strlen(path) + 2);
	char *end = tidy;

	if (!tidy)
		return NULL;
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

char *path_folder(const char *path)
{
	size_t length = (size_t)(path_name(path) - path);

	return strndup(path, length > 1 ? length - 1 : (size_t)(*path == '/'));
}

bool path_ends_with_slash(const char *path)
{
	return *path && path[strlen(path) - 1] == '/';
}

bool path_is_dots(const char *name)
{
	return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

bool path_is_below(const char *path, const char *folder)
{
	size_t length = strlen(folder);

	return length == 0 || (strncmp(path, folder, length) == 0 && path[length] == '/');
}

uint8_t path_rank(char byte)
{
	uint8_t value = (uint8_t)byte;

	if (value == '/')
		return 1;
	return value > 0 && value < '/' ? (uint8_t)(value + 1) : value;
}

int path_compare(const char *a, const char *b)
{
	for (; *a && *a == *b; a++)
		b++;
	return path_rank(*a) - path_rank(*b);
}
