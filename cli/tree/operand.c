#include "operand.h"

#include "../common/found.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "tree.h"

#include <stdlib.h>
#include <string.h>

static struct operand from_remote(const struct remote *remote)
{
	return (struct operand){.text = remote->text,
	                        .remote = remote,
	                        .place = place_at(tree_remote(remote->client), NULL, remote->path)};
}

struct operand operand_parse(const char *text, enum wildcards wildcards)
{
	if (nfsc_is_location(text))
		return from_remote(remote_parse(text, wildcards));
	return (struct operand){.text = text, .place = place_at(tree_local(), NULL, text)};
}

static void append(struct operands *operands, struct operand operand)
{
	operands->items = must_grow(operands->items, operands->count, sizeof operand);
	operands->items[operands->count++] = operand;
}

void operand_expand(const struct operand *operand, struct operands *into)
{
	struct remotes matches = {0};

	if (operand->remote)
		remote_expand(operand->remote, &matches);
	else
		append(into, *operand);
	for (size_t i = 0; i < matches.count; i++)
		append(into, from_remote(matches.items[i]));
	free(matches.items);
}

bool operand_is_stream(const struct operand *operand)
{
	return strcmp(operand->text, "-") == 0;
}

struct tree_node *operand_lookup(const struct operand *operand, uint32_t flags, nfsc_attrs *attrs,
                                 nfsc_error *error)
{
	struct found found = {0};

	if (!operand->remote)
		return operand->place.tree->lookup(operand->place, flags, attrs, error);
	if (found_fetch(&found, operand->remote, flags, error) == 0)
		*attrs = found.attrs;
	return (struct tree_node *)found.node;
}

void operand_report(const struct operand *operand, const char *below, const nfsc_error *error)
{
	if (operand->remote) {
		remote_report(operand->remote, below, error);
		return;
	}
	char *path = path_join(operand->text, below);

	report_error(path ? path : operand->text, error);
	free(path);
}
