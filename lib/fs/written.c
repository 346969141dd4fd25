#include "fs/written.h"

#include "base/error.h"
#include "fs/file.h"
#include "nfs/convert.h"

#include <stdlib.h>

void written_init(struct written_files *files)
{
	*files = (struct written_files){.lock = PTHREAD_MUTEX_INITIALIZER};
	list_init(&files->list);
}

void written_add(struct written_files *files, nfsc_file *file)
{
	pthread_mutex_lock(&files->lock);
	list_append(&files->list, &file->written_link);
	pthread_mutex_unlock(&files->lock);
}

void written_remove(struct written_files *files, nfsc_file *file)
{
	pthread_mutex_lock(&files->lock);
	list_remove(&file->written_link);
	pthread_mutex_unlock(&files->lock);
}

/* Takes a reference to each writer of `handle`. */
static int find_writers(struct written_files *files, const nfsc_handle *handle,
                        struct vector *found, nfsc_error *error)
{
	int result = 0;

	pthread_mutex_lock(&files->lock);
	LIST_EACH (link, &files->list) {
		nfsc_file *file = CONTAINER_OF(link, nfsc_file, written_link), **slot;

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

int written_flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	struct vector found = {0};
	int result = find_writers(&client->session->written, handle, &found, error);

	for (size_t i = 0; i < found.count; i++) {
		nfsc_file *file = ((nfsc_file **)found.items)[i];
		int flushed = result < 0 ? result : writer_flush(file, client, error);

		result = flushed < 0 ? flushed : GREATER(result, flushed);
		file_unref(file);
	}
	free(found.items);
	return result;
}

int written_await(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
{
	int result = written_flush(client, handle, error);

	if (result >= 0 || result == -ENOMEM)
		return result;
	return (result = client_check(client, error)) < 0 ? result : 1;
}

void written_wake(struct written_files *files)
{
	pthread_mutex_lock(&files->lock);
	LIST_EACH (link, &files->list)
		event_raise(&CONTAINER_OF(link, nfsc_file, written_link)->event);
	pthread_mutex_unlock(&files->lock);
}
