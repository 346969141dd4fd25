/*
 * Stores standard input so that readers see the old file or the whole new one, and never a part:
 * publish nfs://filer/www index.html <index.html
 */
#include <errno.h>
#include <inttypes.h>
#include <nfsclient.h>
#include <stdio.h>
#include <sys/random.h>

static int64_t read_input(void *input, void *buffer, size_t size)
{
	size_t count = fread(buffer, 1, size, input);

	return ferror(input) ? -errno : (int64_t)count;
}

static int fill_and_close(nfsc_file *file, nfsc_error *error)
{
	if (nfsc_pwrite_from(file, read_input, stdin, UINT64_MAX, 0, error) >= 0)
		return nfsc_close(file, error); /* succeeds only once all is on stable storage */
	nfsc_abandon(file);
	return -error->code;
}

static int publish(nfsc *client, const char *name, nfsc_error *error)
{
	char draft[32];
	uint64_t unique;

	if (getentropy(&unique, sizeof unique) != 0)
		return nfsc_error_set(error, errno, "cannot choose a name");
	snprintf(draft, sizeof draft, ".draft-%" PRIx64, unique);
	nfsc_file *file =
		nfsc_open(client, NULL, draft, NFSC_WRITE | NFSC_CREATE | NFSC_UNIQUE, 0644, error);
	if (!file)
		return -error->code;
	if (fill_and_close(file, error) == 0 &&
	    nfsc_rename(client, NULL, draft, NULL, name, 0, error) == 0)
		return 0;
	nfsc_unlink(client, NULL, draft, 0, NULL);
	return -error->code;
}

int main(int argc, char **argv)
{
	nfsc_error error;

	if (argc != 3) {
		fputs("usage: publish DIRECTORY NAME\n", stderr);
		return NFSC_KIND_USAGE;
	}
	nfsc *client = nfsc_new(argv[1], NULL, &error);
	int result = client ? publish(client, argv[2], &error) : -1;

	nfsc_free(client);
	if (result < 0)
		fprintf(stderr, "%s\n", error.message);
	return result < 0 ? error.kind : 0;
}
