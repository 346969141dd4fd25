#include "ahead.h"

#include "jobs.h"
#include "memory.h"
#include "ordered.h"
#include "servers.h"

#include <stdlib.h>

struct turn {
	const struct ahead *ahead;
	const struct remote *remote;
	bool *stopped;
	max_align_t result[];
};

static int64_t fetch(void *context, nfsc_error *error)
{
	struct turn *turn = context;

	return turn->ahead->fetch(turn->ahead->context, turn->remote, turn->result, error);
}

static void use(struct turn *turn, const nfsc_error *error)
{
	const struct ahead *ahead = turn->ahead;

	if (error) {
		remote_report(turn->remote, "", error);
	} else if (ahead->use && !ahead->use(ahead->context, turn->remote, turn->result)) {
		*turn->stopped = true;
		servers_cancel();
	}
}

static void finish(void *context, int64_t result, nfsc_error *error)
{
	struct turn *turn = context;

	if (!*turn->stopped)
		use(turn, result < 0 ? error : NULL);
	if (turn->ahead->release)
		turn->ahead->release(turn->result);
	free(turn);
}

void ahead_run(const struct ahead *ahead, const struct remotes *remotes)
{
	/* One operand is not worth a thread. */
	struct ordered *ordered =
		ordered_new(finish, remotes->count > 1 ? JOBS_AT_ONCE : 0, JOBS_AT_ONCE);
	bool stopped = false;

	for (size_t i = 0; i < remotes->count && !stopped; i++) {
		struct turn *turn = must(calloc(1, sizeof *turn + ahead->result_size));

		turn->ahead = ahead;
		turn->remote = remotes->items[i];
		turn->stopped = &stopped;
		ordered_add(ordered, fetch, turn);
	}
	ordered_free(ordered);
}

void ahead_run_operands(const struct ahead *ahead, int argc, char **argv, enum wildcards wildcards)
{
	struct remotes operands = remote_parse_operands(argc, argv, wildcards);

	remote_expand_all(&operands);
	ahead_run(ahead, &operands);
	free(operands.items);
}
