/*
 * What a forked child does with its parent's descriptors. Another thread may have held any lock, or
 * been changing any list, at the fork; so this takes no lock and reads only fixed arrays.
 */
#include "rpc/engine.h"

#include <sys/stat.h>
#include <unistd.h>

void inherited_note(struct descriptor_identity *identity, int fd)
{
	struct stat status;

	if (fstat(fd, &status) == 0)
		*identity = (struct descriptor_identity){
			.fd = fd, .device = status.st_dev, .inode = status.st_ino};
}

/* Either process may have closed it, and used its number for something else. */
static void close_if_same(const struct descriptor_identity *identity)
{
	struct stat status;

	if (identity->inode != 0 && fstat(identity->fd, &status) == 0 &&
	    status.st_dev == identity->device && status.st_ino == identity->inode)
		close(identity->fd);
}

void rpc_engine_close_inherited(struct rpc_engine *engine)
{
	if (!rpc_engine_is_inherited(engine))
		return;
	for (unsigned i = 0; i < engine->service_count; i++)
		for (size_t j = 0; j < TRANSPORTS_PER_SERVICE; j++)
			if (engine->services[i]->transports[j])
				close_if_same(&engine->services[i]->transports[j]->socket);
	for (size_t i = 0; i < COUNT_OF(engine->pipe_ends); i++)
		close_if_same(&engine->pipe_ends[i]);
}
