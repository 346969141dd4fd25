#include "follow.h"

#include "../common/found.h"
#include "../common/output.h"
#include "../common/report.h"
#include "base/attrs.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { PAUSE_MS = 500, TAIL_MAX = 256 };

struct follower {
	const struct remote *remote;
	nfsc_file *file; /* NULL until the name exists */
	uint64_t offset;
	bool caught_up; /* with the file as it was when opened */
	int last_code;  /* the errno value that was last noted, or 0 */
	/* The bytes before `offset`. They show a file that was rewritten between two looks. */
	size_t tail_size;
	char tail[TAIL_MAX];
};

static int print_bytes(void *context, const void *bytes, size_t size)
{
	struct follower *follower = context;
	size_t added = LESSER(size, TAIL_MAX);
	size_t kept = LESSER(follower->tail_size, TAIL_MAX - added);

	if (!output_write(bytes, size))
		return -EIO;
	memmove(follower->tail, follower->tail + follower->tail_size - kept, kept);
	memcpy(follower->tail + kept, (const char *)bytes + size - added, added);
	follower->tail_size = kept + added;
	follower->offset += size;
	return 0;
}

static int print_rest(struct follower *follower, nfsc_error *error)
{
	int64_t printed = nfsc_pread_to(follower->file, print_bytes, follower, RANGE_ALL,
	                                follower->offset, error);

	follower->caught_up = printed >= 0;
	return printed < 0 ? (int)printed : 0;
}

static void start_again(struct follower *follower, const char *why)
{
	report_note(follower->remote->text, "%s: following it from its start", why);
	follower->caught_up = false;
	follower->offset = 0;
	follower->tail_size = 0;
}

enum { TAIL_DIFFERS, TAIL_MATCHES };

/* Whether `file` still holds what was last printed, where it was; or a failure. */
static int compare_tail(const struct follower *follower, nfsc_file *file, nfsc_error *error)
{
	size_t size = follower->tail_size;
	char tail[TAIL_MAX];

	if (nfsc_file_attrs(file)->size < follower->offset)
		return TAIL_DIFFERS;
	if (size == 0)
		return TAIL_MATCHES;
	int64_t got = nfsc_pread(file, tail, size, follower->offset - size, error);

	if (got < 0)
		return (int)got;
	return (size_t)got == size && memcmp(tail, follower->tail, size) == 0 ? TAIL_MATCHES
	                                                                      : TAIL_DIFFERS;
}

/* Prints the last of a file that has lost its name. That it is gone altogether is no failure. */
static int drain(struct follower *follower, nfsc_error *error)
{
	nfsc_error failure;

	if (!follower->file || print_rest(follower, &failure) == 0 ||
	    failure.kind != NFSC_KIND_UNREACHABLE)
		return 0;
	*error = failure;
	return -error->code;
}

/*
 * Works out where to go on in `fresh`, which the name now leads to. A restart may give a file a new
 * handle, and a new file may get an old one, so the fileid and the contents decide.
 */
static int find_place(struct follower *follower, nfsc_file *fresh, nfsc_error *error)
{
	const nfsc_attrs *before = nfsc_file_attrs(follower->file);
	const nfsc_attrs *now = nfsc_file_attrs(fresh);
	bool same_handle = same_handles(nfsc_file_node(follower->file), nfsc_file_node(fresh));
	bool same_id = !fileids_differ(before, now);

	if (same_handle && same_id && follower->caught_up && attrs_unchanged(before, now))
		return 0;
	follower->caught_up = false;

	int result = same_id ? compare_tail(follower, fresh, error) : TAIL_DIFFERS;

	if (result != TAIL_DIFFERS)
		return result;
	if (same_handle && same_id)
		start_again(follower, "the file was truncated");
	else if ((result = drain(follower, error)) == 0)
		start_again(follower, "the file was replaced");
	return result;
}

/* Opens the name anew each time, so that no state outlasts a server's restart. */
static int look(struct follower *follower, nfsc_error *error)
{
	const struct remote *remote = follower->remote;
	nfsc_file *fresh = nfsc_open(remote->client, NULL, remote->path, NFSC_READ, 0, error);

	if (!fresh) {
		if (error->kind == NFSC_KIND_NOT_FOUND)
			drain(follower, error);
		return -error->code;
	}
	if (!follower->file) {
		start_again(follower, "the file has appeared");
	} else if (find_place(follower, fresh, error) < 0) {
		nfsc_abandon(fresh);
		return -error->code;
	}
	nfsc_abandon(follower->file);
	follower->file = fresh;
	return follower->caught_up ? 0 : print_rest(follower, error);
}

/* `error` is NULL when all is well. Only a change is worth a message. */
static void note_state(struct follower *follower, const nfsc_error *error)
{
	int last_code = error ? error->code : 0;

	if (last_code == follower->last_code || !output_ok())
		return;
	if (error)
		report_note(follower->remote->text, "%s; still trying", error->message);
	else if (follower->last_code != ENOENT)
		report_note(follower->remote->text, "the file can be read again");
	follower->last_code = last_code;
}

/* Also notices a reader that has left while there is nothing to write to it. */
static void pause_briefly(void)
{
	struct pollfd output = {.fd = STDOUT_FILENO};

	if (poll(&output, 1, PAUSE_MS) > 0) {
		raise(SIGPIPE);
		poll(NULL, 0, PAUSE_MS); /* the signal is blocked, so the next write will tell */
	}
}

/* Goes to the start of the range, or to the end of the file if that comes first. */
static int seek(struct follower *follower, const struct range *range, nfsc_error *error)
{
	int64_t start = range_start(range, follower->file, error);
	uint64_t size = nfsc_file_attrs(follower->file)->size;

	if (start <= 0)
		return (int)start;
	follower->offset = (uint64_t)start < size ? (uint64_t)start : size;

	size_t wanted = follower->offset < TAIL_MAX ? (size_t)follower->offset : TAIL_MAX;
	int64_t got = nfsc_pread(follower->file, follower->tail, wanted, follower->offset - wanted,
	                         error);

	follower->tail_size = got == (int64_t)wanted ? wanted : 0;
	return got < 0 ? (int)got : 0;
}

/* Waits out a file that does not exist yet, but not a wrong host, export or identity. */
static bool begin(struct follower *follower, const struct range *range)
{
	const struct remote *remote = follower->remote;
	nfsc_error error;
	bool is_transient;

	follower->file = nfsc_open(remote->client, NULL, remote->path, NFSC_READ, 0, &error);
	if (follower->file) {
		bool placed = seek(follower, range, &error) == 0;

		if (placed && print_rest(follower, &error) == 0)
			return true;
		is_transient = error.kind == NFSC_KIND_CHANGED ||
		               (placed && error.kind == NFSC_KIND_UNREACHABLE);
	} else {
		is_transient = error.code == ENOENT && nfsc_error_is_answer(&error);
	}
	if (is_transient)
		note_state(follower, &error);
	else if (output_ok())
		remote_report(remote, "", &error);
	return is_transient;
}

void follow(const struct remote *remote, const struct range *range)
{
	struct follower follower = {.remote = remote};
	nfsc_error error;

	if (begin(&follower, range)) {
		while (output_ok()) {
			pause_briefly();
			note_state(&follower, look(&follower, &error) < 0 ? &error : NULL);
		}
	}
	nfsc_abandon(follower.file);
}
