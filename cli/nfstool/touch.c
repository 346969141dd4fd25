/* nfstool touch: changes times, and makes empty files. */
#include "../common/ahead.h"
#include "../common/failure.h"
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/path.h"
#include "../common/remote.h"
#include "../common/report.h"
#include "../common/when.h"
#include "../tree/access.h"
#include "../tree/experiment.h"
#include "action.h"
#include "alter.h"
#include "commands.h"

#include <errno.h>
#include <stdlib.h>

static const struct option flags[] = {
	{"date", required_argument, NULL, 'd'},
	{"no-create", no_argument, NULL, 'c'},
	{"no-dereference", no_argument, NULL, 'h'},
	{"reference", required_argument, NULL, 'r'},
	{0},
};

static const struct syntax syntax = {
	.command = "touch",
	.letters = "acd:hmr:t:",
	.flags = flags,
	.lists = true,
	.help = "Usage: nfstool touch [FLAG...] LOCATION...\n"
		"Set the times of files to the server's present time, and make missing files.\n\n"
		"  -a                      only the time of access\n"
		"  -m                      only the time of modification\n"
		"  -c, --no-create         make no file\n"
		"  -h, --no-dereference    change a symlink itself, and make no file\n"
		"  -d, --date WHEN         use this date, or an age such as '2 days ago'\n"
		"  -t [[CC]YY]MMDDhhmm[.ss]\n"
		"                          use this date\n"
		"  -r, --reference FILE    use the times of a location or a local file\n",
	.examples = "  nfstool touch nfs://filer/builds/1.4.2/DONE\n"
		    "  nfstool touch -d '2026-01-31 14:30' nfs://filer/db/dump\n",
};

struct touch {
	nfsc_change change;
	uint32_t lookup_flags;
	bool never_create;
};

static int create(const struct touch *touch, const struct remote *remote, nfsc_error *error)
{
	uint32_t umask;

	if (access_umask_at(tree_remote(remote->client), remote->path, &umask, error) < 0)
		return -error->code;

	nfsc_file *file = nfsc_open(remote->client, NULL, remote->path, NFSC_WRITE | NFSC_CREATE,
	                            0666 & ~umask, error);

	if (!file)
		return -error->code;
	/* A new file has the present time already. */
	if ((touch->change.set & (NFSC_SET_ATIME | NFSC_SET_MTIME)) &&
	    nfsc_fsetattr(file, &touch->change, error) < 0) {
		nfsc_abandon(file);
		return -error->code;
	}
	return nfsc_close(file, error);
}

/* Some servers would give a symlink's times to its target. */
static int check_symlink(const struct remote *remote, nfsc_error *error)
{
	nfsc_attrs attrs;
	int result = nfsc_stat(remote->client, NULL, remote->path, NFSC_NOFOLLOW, &attrs, error);

	if (result < 0 || attrs.type != NFSC_TYPE_SYMLINK)
		return result;

	char *path = must(path_directory(remote->path));
	nfsc_node *directory = nfsc_lookup(remote->client, NULL, path, 0, NULL, error);

	result = directory ? experiment_keeps_symlink_times(place_of(tree_remote(remote->client),
	                                                             (struct tree_node *)directory),
	                                                    error)
	                   : -error->code;
	nfsc_node_unref(directory);
	free(path);
	if (result == 0)
		return FAIL_AS(error, NFSC_KIND_FAILED, ENOTSUP,
		               "cannot set the times: this server does not keep a symlink's own");
	return result < 0 ? result : 0;
}

static int touch_one(void *context, const struct remote *remote, void *unused, nfsc_error *error)
{
	const struct touch *touch = context;
	int result = touch->lookup_flags & NFSC_NOFOLLOW ? check_symlink(remote, error) : 0;

	(void)unused;
	if (result == 0)
		result = nfsc_setattr(remote->client, NULL, remote->path, touch->lookup_flags,
		                      &touch->change, error);
	if (result == -ENOENT && touch->never_create)
		return 0;
	if (result == -ENOENT && !(touch->lookup_flags & NFSC_NOFOLLOW))
		result = create(touch, remote, error);
	if (result == 0)
		action_tell(&(struct action){.verb = "touch", .remote = remote});
	return result;
}

/* Checked here, so that no file is made only to be left with the wrong time. */
static nfsc_time checked(nfsc_time time, const char *source)
{
	if (time.seconds < 0 || time.seconds > UINT32_MAX)
		report_usage("%s: NFSv3 cannot hold a time before 1970 or after 2106", source);
	return time;
}

/* `flag` says how to read `source`. */
static void set_times(nfsc_change *change, int flag, const char *source)
{
	nfsc_attrs model = {0};

	if (flag == 'r')
		model = alter_reference(source);
	else
		model.atime = model.mtime =
			flag == 'd' ? parse_date("-d", source) : parse_stamp("-t", source);
	change->set = NFSC_SET_ATIME | NFSC_SET_MTIME;
	change->atime = checked(model.atime, source);
	change->mtime = checked(model.mtime, source);
}

static struct touch parse_flags(int argc, char **argv)
{
	static const uint32_t access = NFSC_SET_ATIME | NFSC_SET_ATIME_NOW;
	static const uint32_t modification = NFSC_SET_MTIME | NFSC_SET_MTIME_NOW;
	struct touch touch = {.change.set = NFSC_SET_ATIME_NOW | NFSC_SET_MTIME_NOW};
	const char *source = NULL;
	int source_flag = 0;
	uint32_t only = 0;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 'a' || flag == 'm') {
			only |= flag == 'a' ? access : modification;
		} else if (flag == 'c') {
			touch.never_create = true;
		} else if (flag == 'h') {
			touch.lookup_flags = NFSC_NOFOLLOW;
		} else if (source) {
			report_usage("give only one of -d, -t and -r");
		} else {
			source = optarg;
			source_flag = flag;
		}
	}
	if (source)
		set_times(&touch.change, source_flag, source);
	if (only)
		touch.change.set &= only;
	return touch;
}

void command_touch(int argc, char **argv)
{
	struct touch touch = parse_flags(argc, argv);

	ahead_run_operands(&(struct ahead){.fetch = touch_one, .context = &touch}, argc, argv,
	                   WILDCARDS_LITERAL);
}
