/* Preloaded into a tool, prints each flag that the tool offers to getopt_long. */
#include <dlfcn.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

int getopt_long(int argc, char *const *argv, const char *shortopts, const struct option *longopts,
                int *longind)
{
	int (*real)(int, char *const *, const char *, const struct option *, int *);
	void *symbol = dlsym(RTLD_NEXT, "getopt_long");

	fprintf(stderr, "flags:");
	for (const char *letter = shortopts; *letter; letter++)
		if (!strchr("+:", *letter))
			fprintf(stderr, " -%c", *letter);
	for (const struct option *flag = longopts; flag->name; flag++)
		fprintf(stderr, " --%s", flag->name);
	fprintf(stderr, "\n");
	memcpy(&real, &symbol, sizeof real);
	return real(argc, argv, shortopts, longopts, longind);
}
