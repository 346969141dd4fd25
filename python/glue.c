#include "glue.h"

#include <errno.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A walk reports a path of over 16384 bytes as an error. */
enum { PATH_ROOM = 32768 };

int glue_read_batch(nfsc_dir *dir, glue_batch *batch, nfsc_error *error)
{
	batch->count = batch->paths_size = 0;
	batch->failed = NULL;
	while (batch->count < GLUE_BATCH_MAX && GLUE_PATHS_SIZE - batch->paths_size >= PATH_ROOM) {
		const nfsc_entry *entry;
		int result = nfsc_readdir(dir, &entry, error);

		if (result <= 0)
			return result;
		if (entry->event == NFSC_ENTRY_ERROR) {
			batch->failed = entry;
			break;
		}

		size_t size = strlen(entry->path) + 1;

		if (size > PATH_ROOM)
			return nfsc_error_set(error, ENAMETOOLONG, "cannot list");
		memcpy(batch->paths + batch->paths_size, entry->path, size);
		batch->paths_size += size;
		batch->attrs[batch->count] = entry->attrs ? *entry->attrs : (nfsc_attrs){0};
		batch->types[batch->count] = (uint8_t)batch->attrs[batch->count].type;
		batch->count++;
	}
	return 1;
}

/* A write of up to PIPE_BUF bytes is whole or nothing. */
static void write_line(void *context, int level, const char *line)
{
	char text[PIPE_BUF];
	int size = snprintf(text, sizeof text, "%d%.*s\n", level, PIPE_BUF - 16, line);

	while (size > 0 && write((int)(intptr_t)context, text, (size_t)size) < 0 && errno == EINTR)
		continue;
}

int glue_set_log(nfsc_options *options, int level, int fd, nfsc_error *error)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): such a context needs no memory. */
	return nfsc_options_set_log(options, level, write_line, (void *)(intptr_t)fd, error);
}

static int write_all(void *context, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(*(int *)context, (const char *)bytes + done, size - done);

		if (count < 0 && errno != EINTR)
			return -errno;
		done += count > 0 ? (size_t)count : 0;
	}
	return 0;
}

int64_t glue_download(nfsc_file *from, int to, uint64_t size, uint64_t offset, nfsc_error *error)
{
	return nfsc_pread_to(from, write_all, &to, size, offset, error);
}

static int64_t read_some(void *context, void *buffer, size_t size)
{
	ssize_t count;

	while ((count = read(*(int *)context, buffer, size)) < 0 && errno == EINTR)
		continue;
	return count < 0 ? -errno : count;
}

int64_t glue_upload(int from, nfsc_file *to, uint64_t size, uint64_t offset, nfsc_error *error)
{
	return nfsc_pwrite_from(to, read_some, &from, size, offset, error);
}

/* On others, such as those of FUSE or a network, syncfs may return before the bytes are stable. */
int glue_flushes_as_a_whole(int fd)
{
	struct statfs system;

	if (fstatfs(fd, &system) < 0)
		return 0;

	uint32_t type = (uint32_t)system.f_type;

	return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
	       type == OVERLAYFS_SUPER_MAGIC;
}

int glue_flush_file_system(int fd, nfsc_error *error)
{
	return syncfs(fd) < 0 ? nfsc_error_set(error, errno, "cannot flush") : 0;
}
