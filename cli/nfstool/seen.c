#include "seen.h"

#include "../common/memory.h"

static bool holds(struct file_set *set, struct sighting sighting)
{
	enum identity identity;

	file_set_find(set, sighting, &identity);
	return identity != IDENTITY_DIFFERENT;
}

/* The directories above the exports have no handle to tell them apart. */
static void add(struct file_set *set, struct sighting sighting)
{
	if (sighting.handle->size > 0 && !file_set_add(set, sighting, NULL))
		must(NULL);
}

void seen_expect(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs)
{
	add(&seen->expected,
	    (struct sighting){.host = host, .handle = nfsc_node_handle(node), .attrs = attrs});
}

bool seen_before(struct seen *seen, const char *host, const nfsc_node *node,
                 const nfsc_attrs *attrs, bool adds)
{
	struct sighting sighting = {.host = host, .handle = nfsc_node_handle(node), .attrs = attrs};
	enum identity identity;

	file_set_find(&seen->counted, sighting, &identity);
	if (identity != IDENTITY_SAME && (adds || holds(&seen->expected, sighting)))
		add(&seen->counted, sighting);
	return identity != IDENTITY_DIFFERENT;
}

void seen_free(struct seen *seen)
{
	file_set_free(&seen->counted);
	file_set_free(&seen->expected);
}
