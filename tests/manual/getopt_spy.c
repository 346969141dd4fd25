/* Preloaded into a tool, prints each flag that the tool offers to getopt_long. */
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

int getopt_long(int argc, char *const *argv, const char *letters, const struct option *flags,
                int *found)
{
	int (*real)(int, char *const *, const char *, const struct option *, int *);
	void *symbol = dlsym(RTLD_NEXT, "getopt_long");

	fprintf(stderr, "flags:");
	for (const char *letter = letters; *letter; letter++)
		if (!strchr("+:", *letter))
			fprintf(stderr, " -%c", *letter);
	for (const struct option *flag = flags; flag->name; flag++)
		fprintf(stderr, " --%s", flag->name);
	fprintf(stderr, "\n");
	memcpy(&real, &symbol, sizeof real);
	return real(argc, argv, letters, flags, found);
}
