/* nfsmount: mounts a directory of an NFS server through FUSE. */
#include "../common/failure.h"
#include "../common/report.h"
#include "../common/tool.h"
#include "background.h"
#include "connect.h"
#include "inode.h"
#include "mount.h"
#include "session.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>

struct mount mount;

/* Gives an absolute path, which stays right when the process has left its directory. */
static char *check_directory(const char *directory)
{
	char *path = realpath(directory, NULL);
	struct stat status;
	nfsc_error error;
	int code = !path || stat(path, &status) < 0 ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;

	if (code == 0)
		return path;
	free(path);
	nfsc_error_set(&error, code, "cannot mount here");
	error.kind = code == ENOTCONN ? NFSC_KIND_FAILED : error.kind;
	if (code == ENOTCONN)
		error_hint(&error, "a mount whose process has died is in the way; remove it with "
		                   "fusermount3 -u");
	else if (code == ENOENT)
		error_hint(&error, "make the directory first");
	report_fatal(directory, &error);
}

int main(int argc, char **argv)
{
	nfsc_attrs attrs;

	tool_start("nfsmount");
	mount.settings = settings_parse(argc, argv);

	char *directory = check_directory(mount.settings.directory);

	mount.settings.directory = directory;
	signal(SIGPIPE, SIG_IGN);
	if (!mount.settings.stays_in_foreground)
		background_fork();

	nfsc_node *root = connect_to_location(&attrs);

	inodes_open(root, &attrs);
	if (session_mount()) {
		if (mount.settings.stays_in_foreground || background_detach())
			session_serve();
		session_unmount();
	}
	inodes_close();
	nfsc_location_free(mount.settings.location);
	free(directory);
	return tool_finish();
}
