/* Copies a file to standard output: read_file nfs://filer/builds/app.tar */
#include <nfsclient.h>
#include <stdio.h>

static int copy_out(nfsc_file *file, nfsc_error *error)
{
	char buffer[65536];
	int64_t size;

	while ((size = nfsc_read(file, buffer, sizeof buffer, error)) > 0)
		if (fwrite(buffer, 1, (size_t)size, stdout) != (size_t)size)
			break;
	/* Another client may have rewritten the file while we read it. */
	return size < 0 ? (int)size : nfsc_check_unchanged(file, error);
}

int main(int argc, char **argv)
{
	nfsc_error error;

	if (argc != 2) {
		fputs("usage: read_file LOCATION\n", stderr);
		return NFSC_KIND_USAGE;
	}
	nfsc *client = nfsc_new(argv[1], NULL, &error);
	nfsc_file *file =
		client ? nfsc_open(client, NULL, "", NFSC_READ | NFSC_SEQUENTIAL, 0, &error) : NULL;
	int result = file ? copy_out(file, &error) : -1;

	nfsc_close(file, NULL);
	nfsc_free(client);
	if (result < 0) {
		fprintf(stderr, "%s\n", error.message);
		return error.kind;
	}
	return fflush(stdout) != 0 || ferror(stdout);
}
