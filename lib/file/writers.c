#include "file/writers.h"

#include "base/error.h"
#include "file/file.h"
#include "nfs3/convert.h"

#include <stdlib.h>

void writers_init(struct writers *files)
{
	*files = (struct writers){.lock = PTHREAD_MUTEX_INITIALIZER};
	list_init(&files->list);
}

void writers_add(struct writers *files, nfsc_file *file)
{
	pthread_mutex_lock(&files->lock);
	list_append(&files->list, &file->writers_link);
	pthread_mutex_unlock(&files->lock);
}

void writers_remove(struct writers *files, nfsc_file *file)
{
	pthread_mutex_lock(&files->lock);
	list_remove(&file->writers_link);
	pthread_mutex_unlock(&files->lock);
}

/* Takes a reference to each writer of `handle`. */
static int find_writers(struct writers *files, const nfsc_handle *handle, struct vector *found,
                        nfsc_error *error)
{
	int result = 0;

	pthread_mutex_lock(&files->lock);
	LIST_EACH (link, &files->list) {
		nfsc_file *file = CONTAINER_OF(link, nfsc_file, writers_link), **slot;

		if (!handle_equals(&file->node->handle, handle))
			continue;
		if (!(slot = vector_add(found, sizeof(nfsc_file *)))) {
			result = fail_memory(error);
			break;
		}
		atomic_fetch_add(&file->references, 1);
		*slot = file;
	}
	pthread_mutex_unlock(&files->lock);
	return result;
}

int writers_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	struct vector found = {0};
	int result = find_writers(&client->server->writers, handle, &found, error);

	for (size_t i = 0; i < found.count; i++) {
		nfsc_file *file = ((nfsc_file **)found.items)[i];
		int flushed = result < 0 ? result : writer_flush(file, client, error);

		result = flushed < 0 ? flushed : GREATER(result, flushed);
		file_unref(file);
	}
	free(found.items);
	return result;
}

int writers_await(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	int result = writers_flush(client, handle, error);

	if (result >= 0 || result == -ENOMEM)
		return result;
	return (result = client_check(client, error)) < 0 ? result : 1;
}

void writers_wake(struct writers *files)
{
	pthread_mutex_lock(&files->lock);
	LIST_EACH (link, &files->list)
		event_raise(&CONTAINER_OF(link, nfsc_file, writers_link)->event);
	pthread_mutex_unlock(&files->lock);
}
