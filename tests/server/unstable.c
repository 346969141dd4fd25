/* Unstable writes go straight to the file, with a record of how a restart undoes them. */
#include "files.h"

#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

struct undo {
	struct undo *older;
	uint64_t offset;
	size_t size, saved; /* the rest lay past the end of the file */
	uint8_t bytes[];
};

static uint64_t losses;
size_t unstable_undone;

uint64_t unstable_verifier(void)
{
	return (uint64_t)getpid() << 32 | losses;
}

void unstable_remember(struct node *node, int fd, uint64_t offset, size_t size)
{
	uint64_t end = (uint64_t)lseek(fd, 0, SEEK_END);
	size_t saved = offset < end ? smaller(size, end - offset) : 0;
	struct undo *undo = need(calloc(1, sizeof *undo + saved));
	*undo = (struct undo){node->undo, offset, size, saved};
	if (pread(fd, undo->bytes, saved, (off_t)offset) < 0)
		err(1, "%s", node->name);
	if (!node->undo)
		node->stable_size = end;
	node->undo = undo;
}

static void keep_up_to(struct node *node, uint64_t end)
{
	if (end > node->stable_size)
		node->stable_size = end;
}

void unstable_commit(struct node *node, uint64_t offset, uint64_t size)
{
	bool to_the_end = size == 0;
	for (struct undo **link = &node->undo, *undo; (undo = *link);) {
		if (undo->offset + undo->size <= offset ||
		    (!to_the_end && undo->offset >= offset + size)) {
			link = &undo->older;
			continue;
		}
		keep_up_to(node, undo->offset + undo->size);
		*link = undo->older;
		free(undo);
	}
}

static void roll_back(struct node *node)
{
	int fd = node_open(node, O_WRONLY);
	struct buffer old = {0};
	for (const struct undo *undo = node->undo; undo; undo = undo->older) {
		unstable_undone++;
		old.size = 0;
		put_bytes(&old, undo->bytes, undo->saved);
		put_zeros(&old, undo->size - undo->saved);
		if (pwrite(fd, old.bytes, old.size, (off_t)undo->offset) < 0)
			err(1, "%s", node->name);
	}
	if (ftruncate(fd, (off_t)node->stable_size) != 0 || close(fd) != 0)
		err(1, "%s", node->name);
	free(old.bytes);
}

void unstable_lose(void)
{
	struct stat stat;
	struct node *node;
	losses++;
	for (uint32_t number = 1; (node = node_numbered(number)); number++) {
		if (node->undo && node_stat(node, &stat) == STATUS_OK)
			roll_back(node);
		unstable_commit(node, 0, 0);
		nodes_trim();
	}
}
