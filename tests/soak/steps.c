/* What the workers do. Check records each assertion that passes, so they make none: it adds up. */
#include "soak.h"

#include <sys/param.h>

/* Repeats a call that was cancelled; it must give `expected` in the end. */
#define INSIST(worker, call, expected)                                                             \
	do                                                                                         \
		note_cancels(worker);                                                              \
	while (!gave(worker, #call, call, (int64_t)(expected)))

static void note_cancels(struct worker *worker)
{
	worker->cancel_edges = worker->opened->view->cancel_edges;
}

static void fail_step(const struct worker *worker, const char *what, int64_t found,
                      int64_t expected)
{
	ck_abort_msg("seed %u, step %llu, %s of %zu bytes, flags %#x: %s is %lld, not %lld: %s",
	             worker->soak->seed, (unsigned long long)worker->soak->steps,
	             worker->path->name, worker->path->size, worker->opened->flags, what,
	             (long long)found, (long long)expected, found < 0 ? why.message : "no error");
}

/* False if the call was cancelled, which only a cancel of its own view may do. */
static bool gave(struct worker *worker, const char *call, int64_t result, int64_t expected)
{
	struct view *view = worker->opened->view;
	if (result == -ECANCELED &&
	    (worker->cancel_edges % 2 == 1 || worker->cancel_edges != view->cancel_edges)) {
		worker->soak->calls_canceled++;
		while (view->cancel_edges % 2 == 1)
			usleep(2000);
		return false;
	}
	if (result != expected)
		fail_step(worker, call, result, expected);
	return true;
}

static size_t any_size(struct worker *worker, size_t limit)
{
	static const size_t scales[] = {100, 5000, 5000, TRANSFER_MAX};
	size_t scale = scales[below(&worker->random, COUNT_OF(scales))];
	return 1 + below(&worker->random, MIN(scale, limit));
}

static const uint8_t *any_bytes(struct worker *worker)
{
	return worker->soak->noise + below(&worker->random, TRANSFER_MAX);
}

static size_t readable(const struct path *path, size_t size, size_t offset)
{
	return offset < path->size ? MIN(size, path->size - offset) : 0;
}

static void check_buffer(struct worker *worker, size_t size, size_t offset)
{
	const uint8_t *expected = worker->path->bytes + offset;
	char what[128];
	size_t same = 0;
	worker->soak->bytes_checked += size;
	if (memcmp(worker->buffer, expected, size) == 0)
		return;
	while (worker->buffer[same] == expected[same])
		same++;
	snprintf(what, sizeof what, "byte %zu of the %zu read at %zu", same, size, offset);
	fail_step(worker, what, worker->buffer[same], expected[same]);
}

static void read_at(struct worker *worker, size_t size, size_t offset)
{
	size_t count = readable(worker->path, size, offset);
	INSIST(worker, nfsc_pread(worker->opened->file, worker->buffer, size, offset, &why), count);
	check_buffer(worker, count, offset);
}

static void note_write(struct worker *worker, const uint8_t *bytes, size_t size, size_t offset)
{
	memcpy(worker->path->bytes + offset, bytes, size);
	if (offset + size > worker->path->size)
		worker->path->size = offset + size;
	worker->soak->bytes_written += size;
}

static void write_at(struct worker *worker, const uint8_t *bytes, size_t size, size_t offset)
{
	INSIST(worker, nfsc_pwrite(worker->opened->file, bytes, size, offset, &why), size);
	note_write(worker, bytes, size, offset);
}

/* Two workers may be here at once for one file, and even for one open file. */
static void use_a_half(struct worker *worker)
{
	struct path *path = worker->path;
	size_t half = below(&worker->random, 2), length = path->size / 2;
	if (length == 0)
		return;
	size_t size = any_size(worker, length);
	size_t offset = half * length + below(&worker->random, length - size + 1);
	pthread_mutex_lock(&path->halves[half]);
	if (below(&worker->random, 2))
		write_at(worker, any_bytes(worker), size, offset);
	else
		read_at(worker, size, offset);
	pthread_mutex_unlock(&path->halves[half]);
}

static void sync_file(struct worker *worker)
{
	INSIST(worker, nfsc_fsync(worker->opened->file, &why), 0);
}

/* Reads that follow one another leave bytes read ahead, which later writes must replace. */
static void read_on(struct worker *worker)
{
	size_t size = any_size(worker, TRANSFER_MAX);
	size_t offset = below(&worker->random, worker->path->size + 1);
	for (int i = 0; i < 4 && offset <= worker->path->size; i++, offset += size)
		read_at(worker, size, offset);
}

static void write_anywhere(struct worker *worker)
{
	size_t size = any_size(worker, worker->path->capacity / 2);
	write_at(worker, any_bytes(worker), size,
	         below(&worker->random, worker->path->capacity - size + 1));
}

/* A change that is cancelled may still be made later, so no cancel may meet this one. */
static void shorten(struct worker *worker)
{
	struct path *path = worker->path;
	size_t size = below(&worker->random, path->size + 1);
	pthread_mutex_lock(&worker->opened->view->no_cancel);
	INSIST(worker, nfsc_ftruncate(worker->opened->file, size, &why), 0);
	pthread_mutex_unlock(&worker->opened->view->no_cancel);
	memset(path->bytes + size, 0, path->size - size);
	path->size = size;
}

static void append(struct worker *worker)
{
	struct path *path = worker->path;
	nfsc_file *file = worker->opened->file;
	if (path->size > path->capacity - path->capacity / 16) {
		shorten(worker);
		return;
	}
	size_t size = any_size(worker, path->capacity - path->size);
	const uint8_t *bytes = any_bytes(worker);
	if (!(worker->opened->flags & NFSC_APPEND))
		INSIST(worker, nfsc_seek(file, 0, NFSC_SEEK_END, &why), path->size);
	note_cancels(worker);
	if (gave(worker, "an append", nfsc_write(file, bytes, size, &why), (int64_t)size))
		note_write(worker, bytes, size, path->size);
	else /* any part of it may have been written */
		write_at(worker, bytes, size, path->size);
}

static void check_size(struct worker *worker)
{
	nfsc *client = worker->opened->view->client;
	nfsc_attrs attrs;
	if (below(&worker->random, 2))
		INSIST(worker, nfsc_fstat(worker->opened->file, &attrs, &why), 0);
	else
		INSIST(worker, nfsc_stat(client, NULL, worker->path->name, 0, &attrs, &why), 0);
	gave(worker, "the size", (int64_t)attrs.size, (int64_t)worker->path->size);
}

void step_open(struct worker *worker)
{
	static const uint32_t ways[] = {
		0, 0, 0, NFSC_APPEND, NFSC_APPEND, NFSC_SEQUENTIAL, NFSC_DIRECT, NFSC_DATA_SYNC};
	struct opened *opened = worker->opened;
	const char *name = worker->path->name;
	opened->view = &worker->soak->views[below(&worker->random, VIEWS)];
	opened->flags = NFSC_READ | NFSC_WRITE | ways[below(&worker->random, COUNT_OF(ways))];
	do {
		note_cancels(worker);
		opened->file = nfsc_open(opened->view->client, NULL, name, opened->flags, 0, &why);
	} while (!gave(worker, "open", api_pointer(opened->file), 0));
}

/* A path's first file stays open throughout, so that what only a close frees shows as growth. */
static void reopen(struct worker *worker)
{
	struct opened *opened = worker->opened;
	if (opened == worker->path->opens)
		return;
	pthread_mutex_lock(&opened->view->no_cancel); /* a close cannot be repeated */
	note_cancels(worker);
	gave(worker, "close", nfsc_close(opened->file, &why), 0);
	pthread_mutex_unlock(&opened->view->no_cancel);
	step_open(worker);
}

static const struct step {
	void (*take)(struct worker *worker);
	size_t percent;
	bool is_shared;
} steps[] = {{.take = use_a_half, .percent = 40, .is_shared = true},
             {.take = sync_file, .percent = 5, .is_shared = true},
             {.take = check_size, .percent = 4, .is_shared = true},
             {.take = read_on, .percent = 15},
             {.take = write_anywhere, .percent = 12},
             {.take = append, .percent = 18},
             {.take = shorten, .percent = 2},
             {.take = reopen, .percent = 4}};

void step_take(struct worker *worker)
{
	enum { BUSY_PATHS = 8 }; /* they get half of the steps, so that workers meet */
	const struct step *step = steps;
	for (size_t pick = below(&worker->random, 100); pick >= step->percent; step++)
		pick -= step->percent;
	size_t among = below(&worker->random, 2) ? BUSY_PATHS : PATHS;
	struct path *path = worker->path = &worker->soak->paths[below(&worker->random, among)];
	worker->opened = &path->opens[below(&worker->random, OPENS_PER_PATH)];
	if (step->is_shared)
		pthread_rwlock_rdlock(&path->lock);
	else
		pthread_rwlock_wrlock(&path->lock);
	step->take(worker);
	pthread_rwlock_unlock(&path->lock);
	worker->soak->steps++;
}
