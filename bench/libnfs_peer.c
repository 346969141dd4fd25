/*
 * nfs-cat URL, nfs-cp FROM TO, nfs-ls [-R] URL
 *
 * The peer, for a libnfs that comes without its tools. Under each of those names it makes the calls
 * that the tool does: one mount, and then one blocking call of up to 1 MiB at a time.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <nfsc/libnfs.h>

/* Release 6 has changed the order of the parameters. */
#ifdef LIBNFS_API_V2
#define TRANSFER(function, file, size, offset) function(nfs, file, buffer, size, offset)
#else
#define TRANSFER(function, file, size, offset) function(nfs, file, offset, size, buffer)
#endif

static struct nfs_context *nfs;
static char buffer[1 << 20];

static int check(int result)
{
	if (result < 0)
		errx(1, "%s", nfs_get_error(nfs));
	return result;
}

static const char *mount_url(struct nfs_url *url)
{
	check(url ? nfs_mount(nfs, url->server, url->path) : -1);
	return url ? url->file : NULL;
}

static void download(const char *url, int to)
{
	struct nfs_stat_64 status;
	struct nfsfh *file;

	check(nfs_open(nfs, mount_url(nfs_parse_url_full(nfs, url)), O_RDONLY, &file));
	check(nfs_fstat64(nfs, file, &status));
	for (uint64_t offset = 0, left; (left = status.nfs_size - offset) > 0;) {
		size_t size = left < sizeof buffer ? (size_t)left : sizeof buffer;
		int count = check(TRANSFER(nfs_pread, file, size, offset));

		if (count == 0 || write(to, buffer, (size_t)count) != count)
			err(1, "cannot copy");
		offset += (uint64_t)count;
	}
	check(nfs_close(nfs, file));
}

static void upload(int from, const char *url)
{
	const char *name = mount_url(nfs_parse_url_full(nfs, url));
	struct nfsfh *file;
	ssize_t size;

	check(nfs_open2(nfs, name, O_WRONLY | O_CREAT | O_EXCL | O_TRUNC, 0660, &file));
	for (off_t offset = 0; (size = pread(from, buffer, sizeof buffer, offset)) != 0;) {
		if (size < 0)
			err(1, "cannot read");
		offset += check(TRANSFER(nfs_pwrite, file, (size_t)size, (uint64_t)offset));
	}
	check(nfs_close(nfs, file));
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the benchmark's tree. */
static void list(const char *path, bool is_recursive)
{
	struct nfsdirent *entry;
	struct nfsdir *directory;
	char below[PATH_MAX];

	check(nfs_opendir(nfs, path, &directory));
	while ((entry = nfs_readdir(nfs, directory))) {
		if (strcmp(entry->name, ".") == 0 || strcmp(entry->name, "..") == 0)
			continue;
		snprintf(below, sizeof below, "%s/%s", path, entry->name);
		printf("%06o %2u %5u %5u %12" PRIu64 " %s\n", entry->mode, entry->nlink, entry->uid,
		       entry->gid, entry->size, below);
		if (is_recursive && S_ISDIR(entry->mode))
			list(below, true);
	}
	nfs_closedir(nfs, directory);
}

static bool is_named(const char *program, const char *name)
{
	const char *slash = strrchr(program, '/');

	return strcmp(slash ? slash + 1 : program, name) == 0;
}

int main(int argc, char **argv)
{
	if (argc < 2 || argc > 3 || !(nfs = nfs_init_context()))
		errx(2, "usage: nfs-cat URL, nfs-cp FROM TO, or nfs-ls [-R] URL");
	if (is_named(argv[0], "nfs-ls")) {
		mount_url(nfs_parse_url_dir(nfs, argv[argc - 1]));
		list("", argc == 3);
	} else if (argc == 2) {
		download(argv[1], STDOUT_FILENO);
	} else if (strstr(argv[1], "://")) {
		download(argv[1], creat(argv[2], 0660));
	} else {
		upload(open(argv[1], O_RDONLY), argv[2]);
	}
	nfs_destroy_context(nfs);
	return fclose(stdout) != 0;
}
