/* Prints the size and path of each file in a tree, but for Git's: walk_tree nfs://filer/src */
#include <inttypes.h>
#include <nfsclient.h>
#include <stdio.h>

static nfsc_dir *open_tree(const char *location, nfsc_error *error)
{
	nfsc *client = nfsc_new(location, NULL, error);
	nfsc_walk *walk = nfsc_walk_new(NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED, error);
	nfsc_dir *dir = NULL;

	if (client && walk && nfsc_walk_type(walk, NFSC_TYPE_FILE, error) == 0 &&
	    nfsc_walk_exclude(walk, ".git/", error) == 0)
		dir = nfsc_opendir(client, NULL, "", 0, walk, error);
	/* The listing has copied the rules, and keeps the client alive. */
	nfsc_walk_free(walk);
	nfsc_free(client);
	return dir;
}

int main(int argc, char **argv)
{
	const nfsc_entry *entry;
	nfsc_error error;
	int result = -1, status = 0;

	if (argc != 2) {
		fputs("usage: walk_tree DIRECTORY\n", stderr);
		return NFSC_KIND_USAGE;
	}
	nfsc_dir *dir = open_tree(argv[1], &error);
	while (dir && (result = nfsc_readdir(dir, &entry, &error)) > 0) {
		char path[4 * 4096];

		nfsc_escape(path, sizeof path, entry->path); /* names may hold any byte */
		if (entry->event == NFSC_ENTRY_FOUND) {
			printf("%" PRIu64 " %s\n", entry->attrs->size, path);
		} else {
			fprintf(stderr, "%s: %s\n", path, entry->error->message);
			status = entry->error->kind;
		}
	}
	nfsc_closedir(dir);
	if (result < 0) {
		fprintf(stderr, "%s\n", error.message);
		return error.kind;
	}
	return fflush(stdout) != 0 || ferror(stdout) ? NFSC_KIND_FAILED : status;
}
