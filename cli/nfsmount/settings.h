/* nfsmount's command line. */
#ifndef CLI_NFSMOUNT_SETTINGS_H
#define CLI_NFSMOUNT_SETTINGS_H

#include <nfsclient.h>

#include <stdbool.h>

struct settings {
	const char *source; /* the location as it was typed */
	nfsc_location *location;
	const char *directory;
	int64_t cache_time; /* of names and attributes, in nanoseconds */
	bool stays_in_foreground;
	bool is_read_only, is_noexec, is_sync;
	bool allows_others, allows_set_id, allows_devices;
	bool kernel_checks_modes, has_local_locks;
};

/* A mistake ends the program with status 2. */
struct settings settings_parse(int argc, char **argv);

#endif
