/* What the flags ask for. */
#ifndef CLI_NFSLS_SETTINGS_H
#define CLI_NFSLS_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#define NO_LIMIT UINT64_MAX

enum format { FORMAT_LINES, FORMAT_COLUMNS, FORMAT_LONG, FORMAT_JSON };
enum order { ORDER_NAME, ORDER_TIME, ORDER_SIZE, ORDER_VERSION, ORDER_NONE };

struct settings {
	enum format format;
	enum order order;
	uint64_t limit;
	char line_end;
	bool reverse;
	bool recursive;
	bool dot_files;
	bool directories_themselves;
	bool follow_links;
	bool human_sizes;
	bool numeric_ids;
	bool urls;
	bool colour;
	bool acls;
	bool classify;
	bool fileids;
	bool full_time;
};

extern const struct settings *const settings;

void settings_parse(int argc, char **argv);
/* Whether all entries form one list, with no headings. */
bool settings_one_list(void);
/* Whether a symlink's target is shown. */
bool settings_show_targets(void);

#endif
