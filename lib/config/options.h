/* The connection options, as they are once read. */
#ifndef CONFIG_OPTIONS_H
#define CONFIG_OPTIONS_H

#include "rpc/credential.h"
#include "rpc/settings.h"

#define FLAVOR_ANY UINT32_MAX

/* Of the option version. Those with a minor version are 41 and 42. */
enum { VERSION_AUTO = 0, VERSION_3 = 3, VERSION_4 = 4 };

/* What a view may change. */
struct view_settings {
	int64_t timeout;
	struct auth_identity identity;
	uint32_t flavor;
	bool readonly;
	bool has_given_uid;
};

/* Its strings belong to the options that it was read from. */
struct settings {
	struct rpc_settings rpc;
	struct view_settings view;
	const char *export_path;
	uint16_t nfs_port, mount_port;
	uint32_t read_size, write_size, page_size; /* 0: tuned */
	uint32_t entries_max;
	uint32_t version;
};

/* Starts from the defaults, which include this process's identity. */
int options_read(const nfsc_options *options, struct settings *settings, nfsc_error *error);
/* Refuses any option that belongs to the connections. */
int options_read_view(const nfsc_options *options, struct view_settings *view, nfsc_error *error);
/* Sets "KEY" or "KEY=VALUE", and changes `item` as it does. */
int options_set_item(nfsc_options *options, char *item, nfsc_error *error);
const char *options_flavor_name(uint32_t flavor);

#endif
