/* A descriptor that any thread can make readable, to wake a poll. */
#ifndef BASE_WAKEUP_H
#define BASE_WAKEUP_H

struct wakeup {
	int read_fd, write_fd;
};

#define WAKEUP_CLOSED ((struct wakeup){.read_fd = -1, .write_fd = -1})

/* Returns 0 or a negative errno value. */
int wakeup_open(struct wakeup *wakeup);
void wakeup_close(struct wakeup *wakeup);
void wakeup_signal(const struct wakeup *wakeup);
void wakeup_clear(const struct wakeup *wakeup);

#endif
