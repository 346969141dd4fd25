#include "server.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

static FILE *file;
static int64_t opened;

/* It appends, so that a test may empty the file. */
void log_open(const char *path)
{
	file = fopen(path, "ae");
	if (!file)
		err(1, "%s", path);
	opened = now_ms();
}

static void log_name(const char *name)
{
	fputs(" name=", file);
	for (const unsigned char *c = (const unsigned char *)name; *c; c++)
		fprintf(file, *c > ' ' && *c <= '~' && *c != '%' ? "%c" : "%%%02X", *c);
}

static void log_outcome(const struct call *call, const status *result)
{
	const char *name = result ? status_name(*result) : "-", *separator = "";
	if (name)
		fprintf(file, " status=%s faults=", name);
	else
		fprintf(file, " status=%" PRIu32 " faults=", *result);
	for (enum word word = 0; word < ACTION_COUNT; word++) {
		if (plan_has(&call->plan, word)) {
			fprintf(file, "%s%s", separator, word_name(word));
			separator = ",";
		}
	}
}

void log_call(const struct call *call, const status *result)
{
	const struct peer *peer = &call->peer;
	if (!file)
		return;
	fprintf(file, "time=%" PRId64 " connection=%" PRIu32 " address=%s source=%s port=%u",
	        now_ms() - opened, peer->connection, peer->address, peer->source, peer->port);
	fprintf(file, " xid=%" PRIu32 " program=%s version=%" PRIu32 " proc=%s", call->xid,
	        call->program < PROGRAMS ? program_names[call->program] : "-", call->version,
	        call->procedure ? call->procedure->name : "-");
	fprintf(file, " flavor=%" PRIu32 " uid=%" PRIu32 " gid=%" PRIu32 " groups=", call->flavor,
	        call->sent.uid, call->sent.gid);
	for (uint32_t i = 0; i < call->sent.group_count; i++)
		fprintf(file, "%s%" PRIu32, i ? ":" : "", call->sent.groups[i]);
	fprintf(file, " file=%" PRIu32, call->object.node ? call->object.node->number : 0);
	log_name(call_subject(call));
	fprintf(file, " offset=%" PRIu64 " count=%" PRIu32 " how=%s", call->offset, call->count,
	        call->how_name);
	log_outcome(call, result);
	if (fputc('\n', file) == EOF || fflush(file) != 0)
		err(1, "cannot write the log");
}
