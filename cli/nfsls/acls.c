#include "acls.h"

#include "../common/acl_text.h"
#include "../common/jobs.h"
#include "../common/memory.h"
#include "../common/ordered.h"
#include "printer.h"
#include "settings.h"

#include <errno.h>
#include <stdlib.h>

enum { WINDOW = 1024 };

struct request {
	struct item *item;
	nfsc_node *node;
	void (*take)(const struct item *item);
	char *text;
};

static struct ordered *queue;

static int64_t fetch(void *context, nfsc_error *error)
{
	struct request *request = context;
	nfsc_acl *acl = nfsc_get_acl(request->item->origin->client, request->node, "", 0, error);

	if (!acl)
		return error->code == ENOTSUP ? 0 : -error->code;
	if (acl_is_extended(acl))
		request->text = must(acl_short_text(acl));
	free(acl);
	return 0;
}

static void pass_on(void *context, int64_t result, nfsc_error *error)
{
	struct request *request = context;

	request->item->acl = request->text;
	if (!printer_is_done()) {
		if (result < 0)
			remote_report(request->item->origin, request->item->below, error);
		request->take(request->item);
	}
	nfsc_node_unref(request->node);
	free(request->text);
	free(request->item);
	free(request);
}

void acls_add(const struct item *item, nfsc_node *node, void (*take)(const struct item *item))
{
	if (!settings->acls) {
		take(item);
		return;
	}
	struct request *request = must(malloc(sizeof *request));
	/* Neither a symlink nor a directory above the exports has an ACL. */
	bool may_have = item->attrs.type != NFSC_TYPE_SYMLINK && nfsc_node_export(node);

	*request = (struct request){
		.item = item_copy(item), .node = nfsc_node_ref(node), .take = take};
	if (!queue)
		queue = ordered_new(pass_on, JOBS_AT_ONCE, WINDOW);
	ordered_add(queue, may_have ? fetch : NULL, request);
}

void acls_finish(void)
{
	if (queue)
		ordered_free(queue);
	queue = NULL;
}
