/* What every public function on a path does around its own work. */
#ifndef NAMES_OPERATION_H
#define NAMES_OPERATION_H

#include "names/resolve.h"

struct operation {
	nfsc *client;
	struct origin origin;
	const char *what; /* such as "cannot remove" */
	int (*act)(struct operation *operation, nfsc_error *error);
	const void *input;
	void *output;
	struct place place; /* resolved before `act` runs */
	bool replayed;      /* kept over both tries: the first may have made the change */
};

/* Refuses misuse, and flags beyond `allowed`. */
int operation_check(const nfsc *client, const nfsc_node *at, const char *path, uint32_t flags,
                    uint32_t allowed, nfsc_error *error);
/* Resolves and acts; after a stale handle, does both once more. Returns the result of `act`. */
int operation_try(struct operation *operation, nfsc_error *error);
/* The same, and says `what` failed. `error` may be NULL. */
int operation_run(struct operation *operation, nfsc_error *error);

#endif
