/*
 * bare-client KIB CONNECTIONS DEPTH ADDRESS EXPORT MODE PATH [ARGUMENT]
 *
 *   read PATH [BYTES]    reads a file, or its first BYTES, and drops the data
 *   write PATH SOURCE    creates a file with the bytes of a local one, and commits it
 *   walk PATH            lists a tree
 *   fetch PATH DIRECTORY    copies a tree of files that each fit one call to a new local directory
 *
 * The least that an NFSv3 client can do: DEPTH calls of KIB each in flight, with no discovery, no
 * retries and no care for the data. Its time is the limit that the server and the link set. It
 * prints how many bytes it moved or, for a tree, how many files it found.
 */
#include "bare_rpc.h"

#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MNT = 1, LOOKUP = 3, READ = 6, WRITE = 7, CREATE = 8, READDIRPLUS = 17, COMMIT = 21 };
enum { NFS_PORT = 2049, MOUNT_PORT = 20048, LINKS_MAX = 16, HANDLE_MAX = 64, TYPE_DIRECTORY = 2 };
enum { ATTRIBUTE_WORDS = 21, SIZE_WORD = 5, WCC_WORDS = 6, UNSTABLE = 0, UNCHECKED = 0 };

struct node {
	uint32_t type;
	uint64_t size;
	size_t handle_size;
	uint8_t handle[HANDLE_MAX];
};

struct request {
	uint32_t procedure;
	struct node node;
	uint64_t offset; /* or a cookie */
	uint64_t verifier;
	char *local_path; /* NULL unless fetching */
};

static struct link links[LINKS_MAX];
static uint32_t link_count, chunk, depth;
/* Every request so far; an index is also a call's id. */
static struct request *requests;
static uint32_t capacity, queued, sent, answered;
static const uint8_t *source;
static uint64_t bytes_moved, files_found;

static void enqueue(struct request request)
{
	if (queued == capacity) {
		capacity = 2 * capacity + 1024;
		requests = need(reallocarray(requests, capacity, sizeof *requests));
	}
	requests[queued++] = request;
}

static void skip_words(struct reader *reader, size_t count)
{
	while (count-- > 0)
		get32(reader);
}

static void get_handle(struct reader *reader, struct node *node)
{
	struct reader handle = get_opaque(reader, HANDLE_MAX);
	node->handle_size = handle.left;
	memcpy(node->handle, handle.next, handle.left);
}

static void get_attributes(struct reader *reader, struct node *node)
{
	if (!get32(reader))
		return;
	node->type = get32(reader);
	skip_words(reader, SIZE_WORD - 1);
	node->size = get64(reader);
	skip_words(reader, ATTRIBUTE_WORDS - SIZE_WORD - 2);
}

static struct buffer *begin_on(const struct node *node, uint32_t id, uint32_t procedure)
{
	struct buffer *call = call_begin(id, PROGRAM_NFS, procedure);
	put_opaque(call, node->handle, node->handle_size);
	return call;
}

/* For a call outside the pipeline, with an id that no request has. */
static struct buffer *begin_alone(const struct node *node, uint32_t procedure)
{
	static uint32_t id;
	return begin_on(node, --id, procedure);
}

static struct link *next_link(void)
{
	static uint32_t turn;
	if (++turn >= link_count)
		turn = 0;
	return &links[turn];
}

static void send_request(uint32_t id)
{
	const struct request *request = &requests[id];
	struct link *link = next_link();
	struct buffer *call = begin_on(&request->node, id, request->procedure);
	put64(call, request->offset);
	if (request->procedure == READDIRPLUS) {
		put64(call, request->verifier);
		put32(call, chunk);
		put32(call, chunk);
		call_send(link, NULL, 0);
		return;
	}
	uint32_t count = (uint32_t)smaller(chunk, request->node.size - request->offset);
	put32(call, count);
	if (request->procedure == READ) {
		call_send(link, NULL, 0);
		return;
	}
	put32(call, UNSTABLE);
	put32(call, count);
	call_send(link, source + request->offset, count);
}

static void take_written(struct request request, struct reader *results)
{
	if (get32(results))
		skip_words(results, WCC_WORDS);
	get_attributes(results, &request.node);
	bytes_moved += get32(results);
}

static void take_data(struct request request, struct reader *results)
{
	get_attributes(results, &request.node);
	skip_words(results, 2); /* the count and the end-of-file flag */
	struct reader data = get_opaque(results, TRANSFER_MAX);
	bytes_moved += data.left;
	if (!request.local_path)
		return;
	int file = open(request.local_path, O_CREAT | O_WRONLY, 0644);
	if (file < 0 || write(file, data.next, data.left) != (ssize_t)data.left || close(file) != 0)
		err(1, "%s", request.local_path);
	free(request.local_path);
}

static void enter_directory(struct node node, char *local_path)
{
	if (local_path && mkdir(local_path, 0755) != 0)
		err(1, "%s", local_path);
	enqueue((struct request){.procedure = READDIRPLUS, .node = node, .local_path = local_path});
}

static void take_entry(const char *local_directory, struct reader name, struct node node)
{
	char *path = NULL;
	if (name.left == 0 || name.next[0] == '.' || memchr(name.next, '/', name.left))
		return;
	if (local_directory &&
	    asprintf(&path, "%s/%.*s", local_directory, (int)name.left, name.next) < 0)
		errx(1, "out of memory");
	if (node.type == TYPE_DIRECTORY) {
		enter_directory(node, path);
		return;
	}
	files_found++;
	if (path)
		enqueue((struct request){.procedure = READ, .node = node, .local_path = path});
}

static void take_page(struct request request, struct reader *results)
{
	get_attributes(results, &request.node);
	request.verifier = get64(results);
	while (get32(results)) {
		struct node node = {0};
		get64(results); /* the fileid */
		struct reader name = get_opaque(results, FILENAME_MAX);
		request.offset = get64(results);
		get_attributes(results, &node);
		if (get32(results))
			get_handle(results, &node);
		take_entry(request.local_path, name, node);
	}
	if (!get32(results))
		enqueue(request);
}

static void receive(struct link *link)
{
	uint32_t id;
	struct reader results;
	if (!reply_receive(link, &id, &results))
		return;
	if (id >= sent)
		errx(1, "a reply belongs to no call");
	answered++;
	if (requests[id].procedure == READ)
		take_data(requests[id], &results);
	else if (requests[id].procedure == WRITE)
		take_written(requests[id], &results);
	else
		take_page(requests[id], &results);
	if (results.failed)
		errx(1, "a reply is malformed");
}

static void run_pipeline(void)
{
	struct pollfd polls[LINKS_MAX];
	for (uint32_t i = 0; i < link_count; i++)
		polls[i] = (struct pollfd){.fd = links[i].socket, .events = POLLIN};
	while (answered < queued) {
		while (sent < queued && sent - answered < depth)
			send_request(sent++);
		if (poll(polls, link_count, -1) < 0)
			err(1, "poll");
		for (uint32_t i = 0; i < link_count; i++)
			if (polls[i].revents)
				receive(&links[i]);
	}
}

static struct node mount_export(const char *address, const char *export)
{
	static struct link mountd;
	struct node root = {0};
	link_open(&mountd, address, MOUNT_PORT);
	for (uint32_t i = 0; i < link_count; i++)
		link_open(&links[i], address, NFS_PORT);
	put_string(call_begin(0, PROGRAM_MOUNT, MNT), export);
	struct reader results = call_wait(&mountd);
	get_handle(&results, &root);
	return root;
}

/* With `create`, the last name is made. */
static struct node find(struct node node, char *path, bool create)
{
	while (path) {
		const char *name = strsep(&path, "/");
		bool creating = create && !path;
		struct buffer *call = begin_alone(&node, creating ? CREATE : LOOKUP);
		put_string(call, name);
		/* A mode, and no owner, group, size or times. */
		const uint32_t how[] = {UNCHECKED, true, 0644, false, false, false, false, false};
		for (size_t i = 0; creating && i < COUNT(how); i++)
			put32(call, how[i]);
		struct reader results = call_wait(links);
		if (creating && !get32(&results))
			errx(1, "CREATE gave no handle");
		get_handle(&results, &node);
		get_attributes(&results, &node);
	}
	return node;
}

static void transfer(struct node file, uint32_t procedure)
{
	for (uint64_t offset = 0; offset < file.size; offset += chunk)
		enqueue((struct request){.procedure = procedure, .node = file, .offset = offset});
	run_pipeline();
}

static uint64_t read_file(struct node file, const char *limit)
{
	if (limit)
		file.size = smaller(strtoul(limit, NULL, 10), file.size);
	transfer(file, READ);
	return bytes_moved;
}

static uint64_t write_file(struct node file, const char *local_path)
{
	struct stat status;
	int local = open(local_path, O_RDONLY);
	if (local < 0 || fstat(local, &status) != 0)
		err(1, "%s", local_path);
	file.size = (uint64_t)status.st_size;
	source = mmap(NULL, (size_t)file.size, PROT_READ, MAP_SHARED, local, 0);
	if (source == MAP_FAILED)
		err(1, "%s", local_path);
	close(local);
	transfer(file, WRITE);

	struct buffer *call = begin_alone(&file, COMMIT);
	put64(call, 0); /* from the start */
	put32(call, 0); /* to the end */
	call_wait(links);
	return bytes_moved;
}

static uint64_t walk_tree(struct node directory, char *local_path)
{
	enter_directory(directory, local_path);
	run_pipeline();
	return files_found;
}

static uint32_t parse_count(const char *text, uint32_t most)
{
	char *end;
	unsigned long count = strtoul(text, &end, 10);
	if (*end || count < 1 || count > most)
		errx(2, "%s is no number from 1 to %" PRIu32, text, most);
	return (uint32_t)count;
}

int main(int argc, char **argv)
{
	if (argc < 8)
		errx(2, "usage: bare-client KIB CONNECTIONS DEPTH ADDRESS EXPORT MODE PATH "
		        "[ARGUMENT]");
	chunk = parse_count(argv[1], TRANSFER_MAX >> 10) << 10;
	link_count = parse_count(argv[2], LINKS_MAX);
	depth = parse_count(argv[3], 1024);
	const char *mode = argv[6];
	char *path = argv[7], *argument = argv[8];

	struct node root = mount_export(argv[4], argv[5]);
	uint64_t total;
	if (strcmp(mode, "read") == 0)
		total = read_file(find(root, path, false), argument);
	else if (strcmp(mode, "write") == 0 && argument)
		total = write_file(find(root, path, true), argument);
	else if (strcmp(mode, argument ? "fetch" : "walk") == 0)
		total = walk_tree(find(root, path, false), argument);
	else
		errx(2, "%s: no such mode, or not with these arguments", mode);
	return printf("%" PRIu64 "\n", total) < 0 || fflush(stdout) != 0;
}
