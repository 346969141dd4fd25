#include "path.h"

#include "base/path.h"

#include <stdlib.h>
#include <string.h>

char *path_join(const char *directory, const char *name)
{
	struct component whole = {.name = name, .length = strlen(name)};
	char *path = *name ? malloc(path_join_size(directory, whole.length)) : strdup(directory);

	if (path && *name)
		path_append(path, directory, whole);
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
	char *tidy = malloc(path_join_size("/", strlen(path)));
	struct component name;

	if (!tidy)
		return NULL;
	memcpy(tidy, "/", sizeof "/");
	while ((name = path_next(&path)).length > 0)
		if (!component_is(name, "."))
			path_append(tidy, tidy, name);
	return tidy;
}

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}

char *path_directory(const char *path)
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

bool path_is_below(const char *path, const char *directory)
{
	size_t length = strlen(directory);

	return length == 0 || (strncmp(path, directory, length) == 0 && path[length] == '/');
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
