/* A descriptor that any thread can make readable, to wake a poll. */
#ifndef BASE_BELL_H
#define BASE_BELL_H

struct bell {
	int listen_fd, ring_fd;
};

#define BELL_CLOSED ((struct bell){-1, -1})

/* Returns 0 or a negative errno value. */
int bell_open(struct bell *bell);
void bell_close(struct bell *bell);
void bell_ring(const struct bell *bell);
void bell_silence(const struct bell *bell);

#endif
