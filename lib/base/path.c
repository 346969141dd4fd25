#include "base/path.h"

#include <string.h>

/* A walk does this for each part of each path, where strspn's set-up costs more than the search. */
static const char *skip_slashes(const char *path)
{
	while (*path == '/')
		path++;
	return path;
}

struct component path_next(const char **path)
{
	const char *name = skip_slashes(*path), *end = name;

	while (*end && *end != '/')
		end++;
	*path = end;
	return (struct component){.name = name, .length = (size_t)(end - name)};
}

bool path_is_spent(const char *path)
{
	return *skip_slashes(path) == '\0';
}

bool component_is(struct component component, const char *name)
{
	return strlen(name) == component.length &&
	       memcmp(component.name, name, component.length) == 0;
}

bool path_holds(const char *prefix, const char *path)
{
	size_t length = strlen(prefix);

	return strncmp(prefix, path, length) == 0 &&
	       (length == 1 || !path[length] || path[length] == '/');
}

size_t path_join_size(const char *directory, size_t name_length)
{
	return strlen(directory) + name_length + 2;
}

void path_append(char *out, const char *directory, struct component name)
{
	size_t length = strlen(directory);

	memmove(out, directory, length);
	if (length > 0 && out[length - 1] != '/')
		out[length++] = '/';
	memcpy(out + length, name.name, name.length);
	out[length + name.length] = '\0';
}

const char *path_extend(char *clean, const char *path)
{
	for (;;) {
		const char *before = path;
		struct component component = path_next(&path);

		if (component.length == 0 || component_is(component, ".."))
			return before;
		if (!component_is(component, "."))
			path_append(clean, clean, component);
	}
}
