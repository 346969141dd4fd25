#ifndef CONFIG_LOCATION_H
#define CONFIG_LOCATION_H

#include "base/arena.h"

#include <nfsclient.h>
#include <stdbool.h>

struct nfsc_location {
	struct arena arena;
	char *user;         /* NULL, like the next three, if there is none */
	char *port, *query; /* as typed */
	char *pattern;
	char *host, *path;
	nfsc_options *options;
	bool may_lack_slash; /* it starts with "nfs:/" */
};

#endif
