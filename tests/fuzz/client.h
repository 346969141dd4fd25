/*
 * The parts of the client target. client_files.c answers calls as a sound server would,
 * client_server.c passes its replies through the input's edits, and client.c does the work.
 */
#ifndef TESTS_FUZZ_CLIENT_H
#define TESTS_FUZZ_CLIENT_H

#include "fuzz.h"

enum { FILE_SIZE = 10000, MESSAGE_MAX = 16384 };
/* Calls are numbered as in NFS, with MOUNT's after them. */
enum { CALL_MNT = 22, CALL_EXPORT, CALL_KINDS };

struct message {
	uint8_t bytes[MESSAGE_MAX];
	size_t size;
};

/* What the server holds of the file that is uploaded. */
struct upload {
	bool exists;
	size_t size;
	uint8_t bytes[FILE_SIZE];
};

struct files {
	struct upload cached, stable;
	uint32_t restarts;
};

/* The bytes of every file. */
static inline uint8_t file_byte(size_t offset)
{
	return (uint8_t)(offset % 251 + 1);
}

void message_add_word(struct message *message, uint32_t word);
/* Carries out a call and adds its results. It moves at most `most` bytes, or that many entries. */
void files_answer(struct files *files, uint32_t call, struct input arguments, size_t most,
                  struct message *reply);
void files_restart(struct files *files);

/* What the edits have done to the replies so far. */
enum harm { HARM_NONE, HARM_FAULTS, HARM_LIES };

/* Serves on a loopback port, which it returns. */
unsigned server_start(struct input edits);
enum harm server_harm(void);
/* Gives the files as they were left. */
const struct files *server_stop(void);

#endif
