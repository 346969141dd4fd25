#include "rules.h"

#include "../common/path.h"
#include "path.h"

#include <nfsclient.h>
#include <string.h>

bool rules_is_snapshot(const char *path, const nfsc_attrs *attrs)
{
	const char *name = path_name(path);

	return attrs->type == NFSC_TYPE_DIRECTORY &&
	       (strcmp(name, ".snapshot") == 0 || strcmp(name, ".zfs") == 0);
}

int rules_judge(void *rules, const char *path, const nfsc_attrs *attrs)
{
	if (!attrs)
		return nfsc_walk_judge(rules, path, NULL);
	if (rules_is_snapshot(path, attrs))
		return 0;
	int verdict = nfsc_walk_judge(rules, path, attrs);

	return attrs->type == NFSC_TYPE_DIRECTORY ? verdict : verdict & NFSC_REPORT;
}
