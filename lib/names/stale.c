#include "names/stale.h"

#include "base/attrs.h"
#include "base/error.h"
#include "names/operation.h"

static int take_node(struct operation *operation, nfsc_error *error)
{
	(void)error;
	node_replace(operation->output, nfsc_node_ref(operation->place.node));
	return 0;
}

int node_find(nfsc *client, nfsc_node *at, const char *path, uint32_t flags, nfsc_node **found,
              nfsc_error *error)
{
	struct operation operation = {.client = client,
	                              .origin = {.at = at, .path = path, .how = flags},
	                              .act = take_node,
	                              .output = found};

	return operation_try(&operation, error);
}

static bool is_proven(enum node_proof proof, const nfsc_node *node, const nfsc_attrs *known,
                      const nfsc_node *found)
{
	switch (proof) {
	case PROOF_DIRECTORY:
		return node_is_directory(found);
	case PROOF_SAME_DIRECTORY:
		return node_is_directory(found) &&
		       (!found->parent || !fileids_differ(&found->attrs, known));
	case PROOF_SAME_HANDLE:
		return handle_equals(&found->handle, &node->handle) &&
		       !fileids_differ(&found->attrs, known);
	default:
		return attrs_match(&found->attrs, known);
	}
}

int node_find_again(nfsc *client, nfsc_node *node, enum node_proof proof, const nfsc_attrs *known,
                    nfsc_node **found, nfsc_error *error)
{
	bool is_directory = proof == PROOF_DIRECTORY || proof == PROOF_SAME_DIRECTORY;
	int kind = proof == PROOF_SAME_HANDLE ? NFSC_KIND_FAILED : NFSC_KIND_CHANGED;
	nfsc_node *now = NULL;
	int result = node_find(client, node, "", RESOLVE_AFRESH | NFSC_NOFOLLOW, &now, error);

	if (now && is_proven(proof, node, known, now)) {
		*found = now;
		return 0;
	}
	nfsc_node_unref(now);
	if (result < 0 && result != -ENOENT && result != -ENOTDIR &&
	    (result != -ESTALE || node->parent || is_directory))
		return result;
	if (is_directory)
		return FAIL_AS(error, kind, ESTALE,
		               "the directory was removed or replaced meanwhile");
	return FAIL_AS(error, kind, ESTALE, "the file was %s while it was open",
	               result < 0 ? "removed" : "replaced");
}
