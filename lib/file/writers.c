#include "file/writers.h"

#include "base/attrs.h"
#include "base/error.h"
#include "base/vector.h"
#include "file/file.h"

#include <stdlib.h>

/* Takes a reference to each writer of `handle`. */
static int find_writers(struct writers *files, const nfsc_handle *handle, struct vector *found,
                        nfsc_error *error)
{
	int result = 0;
	nfsc_file *file;

	pthread_mutex_lock(&files->lock);
	TAILQ_FOREACH (file, &files->list, writers_link) {
		nfsc_file **slot;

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

static int flush(nfsc *client, const nfsc_handle *handle, nfsc_error *error)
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

static void wake(nfsc *client)
{
	struct writers *files = &client->server->writers;
	nfsc_file *file;

	pthread_mutex_lock(&files->lock);
	TAILQ_FOREACH (file, &files->list, writers_link)
		event_raise(&file->event);
	pthread_mutex_unlock(&files->lock);
}

void writers_add(struct writers *files, nfsc_file *file)
{
	static const struct writer_hooks hooks = {.flush = flush, .wake = wake};

	files->hooks = &hooks;
	pthread_mutex_lock(&files->lock);
	TAILQ_INSERT_TAIL(&files->list, file, writers_link);
	pthread_mutex_unlock(&files->lock);
}

void writers_remove(struct writers *files, nfsc_file *file)
{
	pthread_mutex_lock(&files->lock);
	TAILQ_REMOVE(&files->list, file, writers_link);
	pthread_mutex_unlock(&files->lock);
}
