#include "hidden.h"

#include "base/hash.h"
#include "handle.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Some files are opened and closed all the time. */
#define SETTLING_MAX SECOND

enum { THREAD_BUCKETS = 1024 };

struct hidden {
	LIST_ENTRY(hidden) link;
	struct inode *inode, *parent;
	nfsc *client; /* of whoever removed the file, who may remove this name too */
	char text[sizeof ".nfs" + 16];
};

/* The loss of one name of a file. */
struct removal {
	struct inode *inode;   /* NULL if the kernel knows no such name */
	struct hidden *hidden; /* if the file needs one */
};

/* Under the table's lock. */
static LIST_HEAD(, hidden) all = LIST_HEAD_INITIALIZER(all);

int hidden_add_user(const struct request *request, struct inode *inode)
{
	int result = 0;

	while (result == 0 && inode->removals > 0)
		result = request_pause(request);
	if (result < 0)
		return result;
	inode->users++;
	inode->reopened_until = 0;
	inode_ref(inode);
	table_wake();
	return 0;
}

static int64_t *reopen_deadline(const struct request *request)
{
	static int64_t deadlines[THREAD_BUCKETS];

	return &deadlines[(unsigned)request->wait.thread % THREAD_BUCKETS];
}

void hidden_expect_reopen(const struct request *request, bool is_expected)
{
	*reopen_deadline(request) = is_expected ? clock_now() + 2 * SETTLING_MAX : 0;
}

bool hidden_keep_for_reopen(const struct request *request, struct inode *inode)
{
	if (inode->attrs.type != NFSC_TYPE_FILE ||
	    request->observation.started_at >= *reopen_deadline(request))
		return true;
	while (inode->removals > 0 && request_pause(request) == 0)
		continue;
	if (inode->removed_at >= request->observation.started_at)
		return false;
	inode->reopened_until = clock_now() + SETTLING_MAX;
	return true;
}

static void free_hidden(struct hidden *hidden)
{
	if (hidden)
		nfsc_free(hidden->client);
	free(hidden);
}

/* With the lock, which it releases meanwhile. */
static void remove_hidden_name(struct inode *inode)
{
	struct hidden *hidden = inode->hidden;
	nfsc_node *directory = nfsc_node_ref(hidden->parent->node);
	nfsc_error error;

	inode->removals++;
	table_unlock();
	if (nfsc_unlink(hidden->client, directory, hidden->text, 0, &error) < 0)
		log_failure(directory, &error);
	nfsc_node_unref(directory);
	table_lock();
	inode->removals--;
	inode->hidden = NULL;
	inode->changed_at = hidden->parent->changed_at = clock_now();
	LIST_REMOVE(hidden, link);
	name_remove(name_find(hidden->parent, hidden->text));
	inode_unref(hidden->parent);
	free_hidden(hidden);
}

void hidden_remove_user(struct inode *inode)
{
	if (--inode->users == 0 && inode->hidden)
		remove_hidden_name(inode);
	inode_unref(inode);
	table_wake();
}

/* With the lock. Whether the file's use is about to begin or end, which is worth a wait. */
static bool is_unsettled(const struct inode *inode, int64_t deadline)
{
	int64_t now = clock_now();

	return inode->removals > 0 ||
	       (now < deadline && (handles_may_be_closing(inode) || now < inode->reopened_until));
}

/* With the lock. The directory is only compared, so it may be freed meanwhile. */
static int await_directory(const struct request *request, const struct inode *directory)
{
	int64_t deadline = clock_now() + SETTLING_MAX;
	struct hidden *hidden;
	int result = 0;

	do {
		LIST_FOREACH (hidden, &all, link)
			if (hidden->parent == directory && is_unsettled(hidden->inode, deadline))
				break;
	} while (hidden && (result = request_pause(request)) == 0);
	return result;
}

int hidden_await_directory(const struct request *request)
{
	int result;

	table_lock();
	result = await_directory(request, request->inode);
	table_unlock();
	return result;
}

int hidden_await_directory_at(const struct request *request, struct inode *parent, const char *name)
{
	const struct name *found;
	int result;

	table_lock();
	result = (found = name_find(parent, name)) ? await_directory(request, found->inode) : 0;
	table_unlock();
	return result;
}

static bool is_hidden_name(struct inode *parent, const char *text)
{
	const struct name *name = name_find(parent, text);
	const struct hidden *hidden = name ? name->inode->hidden : NULL;

	return hidden && hidden->parent == parent && strcmp(hidden->text, text) == 0;
}

static struct hidden *new_hidden(const struct request *request, struct inode *parent,
                                 struct inode *inode)
{
	struct hidden *hidden = malloc(sizeof *hidden);

	if (!hidden)
		return NULL;
	*hidden = (struct hidden){
		.inode = inode, .parent = parent, .client = nfsc_view(request->client, NULL, NULL)};
	snprintf(hidden->text, sizeof hidden->text, ".nfs%016" PRIx64, hash_random());
	if (hidden->client)
		return hidden;
	free(hidden);
	return NULL;
}

static int begin_removal(const struct request *request, struct inode *parent, const char *text,
                         struct removal *removal)
{
	int64_t deadline = clock_now() + SETTLING_MAX;
	struct name *name;
	int result = 0;

	*removal = (struct removal){0};
	table_lock();
	while ((name = name_find(parent, text)) && is_unsettled(name->inode, deadline) &&
	       result == 0)
		result = request_pause(request);
	if (result == 0 && is_hidden_name(parent, text))
		result = -EBUSY;
	if (result == 0 && name && name->inode->users > 0 && !name->inode->hidden &&
	    !(removal->hidden = new_hidden(request, parent, name->inode)))
		result = -ENOMEM;
	if (result == 0 && name && (result = hidden_add_user(request, name->inode)) == 0) {
		removal->inode = name->inode;
		removal->inode->removals++;
	}
	table_unlock();
	return result;
}

/* `may_be_hidden` says whether the .nfs name was made, or may have been. */
static void end_removal(struct removal *removal, bool may_be_hidden)
{
	struct inode *inode = removal->inode;

	if (!inode)
		return;
	table_lock();
	if (removal->hidden && may_be_hidden) {
		inode->hidden = removal->hidden;
		inode_ref(inode->hidden->parent);
		LIST_INSERT_HEAD(&all, inode->hidden, link);
	} else {
		free_hidden(removal->hidden);
	}
	inode->removals--;
	inode->changed_at = inode->removed_at = clock_now();
	hidden_remove_user(inode);
	table_unlock();
}

static bool may_be_done(const struct request *request, int result)
{
	return result == 0 || request->error.outcome_unknown;
}

int hidden_unlink(struct request *request, const char *name)
{
	struct removal removal;
	int result = begin_removal(request, request->inode, name, &removal);

	if (result < 0)
		return result;
	if (removal.hidden)
		result = nfsc_rename(request->client, request->node, name, request->node,
		                     removal.hidden->text, 0, &request->error);
	else
		result = nfsc_unlink(request->client, request->node, name, 0, &request->error);
	end_removal(&removal, may_be_done(request, result));
	return result;
}

/* One end of a rename. */
struct end {
	nfsc_node *directory;
	const char *name;
};

static int move(struct request *request, struct end from, struct end to, nfsc_error *error)
{
	return nfsc_rename(request->client, from.directory, from.name, to.directory, to.name, 0,
	                   error);
}

/*
 * For a server without links: the name is missing for a moment. Unless the file is surely replaced,
 * its .nfs name may be its only one, which is then never removed.
 */
static int replace_by_two_renames(struct request *request, struct end from, struct end to,
                                  struct end hidden, bool *is_hidden)
{
	int result = move(request, to, hidden, &request->error);
	bool has_moved = result == 0;
	nfsc_error error;

	if (has_moved || result == -ENOENT)
		result = move(request, from, to, &request->error);
	*is_hidden = has_moved && result == 0;
	if (has_moved && !may_be_done(request, result) && move(request, hidden, to, &error) < 0)
		log_failure(to.directory, &error);
	return result;
}

/* A link keeps the rename atomic. */
static int replace_open_file(struct request *request, struct end from, struct end to,
                             const char *hidden_name, bool *may_be_hidden)
{
	int result = nfsc_link(request->client, to.directory, to.name, to.directory, hidden_name, 0,
	                       &request->error);

	if (!(*may_be_hidden = may_be_done(request, result)))
		return replace_by_two_renames(
			request, from, to, (struct end){to.directory, hidden_name}, may_be_hidden);
	if (result == 0 && !may_be_done(request, result = move(request, from, to, &request->error)))
		*may_be_hidden =
			nfsc_unlink(request->client, to.directory, hidden_name, 0, NULL) < 0;
	return result;
}

int hidden_rename(struct request *request, const char *name, struct inode *new_parent,
                  const char *new_name)
{
	struct end from = {request->node, name}, to = {NULL, new_name};
	bool may_be_hidden = false;
	struct removal removal;
	int result;

	table_lock();
	result = is_hidden_name(request->inode, name) ? -EBUSY : 0;
	table_unlock();
	if (result < 0 || (result = begin_removal(request, new_parent, new_name, &removal)) < 0)
		return result;
	to.directory = inode_node(new_parent);
	if (removal.hidden)
		result = replace_open_file(request, from, to, removal.hidden->text, &may_be_hidden);
	else
		result = move(request, from, to, &request->error);
	nfsc_node_unref(to.directory);
	end_removal(&removal, may_be_hidden);
	return result;
}
