/* nfstool: inspects and changes files on NFS servers. This file only picks the command. */
#include "../common/flags.h"
#include "../common/foreign.h"
#include "../common/report.h"
#include "../common/tool.h"
#include "../tree/tree.h"
#include "commands.h"
#include "progress.h"

#include <stddef.h>
#include <strings.h>

static const struct {
	const char *name;
	void (*run)(int argc, char **argv);
} commands[] = {
	{"chmod", command_chmod},
	{"chown", command_chown},
	{"df", command_df},
	{"diagnose", command_diagnose},
	{"diff", command_diff},
	{"du", command_du},
	{"getfacl", command_getfacl},
	{"getfattr", command_getfattr},
	{"ln", command_ln},
	{"lock", command_lock},
	{"mkdir", command_mkdir},
	{"mv", command_mv},
	{"report", command_report},
	{"rm", command_rm},
	{"rmdir", command_rmdir},
	{"setfacl", command_setfacl},
	{"setfattr", command_setfattr},
	{"stat", command_stat},
	{"sum", command_sum},
	{"touch", command_touch},
};

static const struct syntax syntax = {
	.stops_at_first_operand = true,
	.help = "Usage: nfstool COMMAND [FLAG...] OPERAND...\n"
		"Inspect and change files on NFS servers. Each command has its own --help.\n\n"
		"  diagnose                find out why a location cannot be reached\n"
		"  stat                    show attributes\n"
		"  df                      show free space\n"
		"  du                      add up the space that a tree uses\n"
		"  report                  show what fills a tree, by size, age, owner and more\n"
		"  sum                     print or check digests\n"
		"  diff                    compare two trees\n"
		"  mkdir, rmdir            make or remove directories\n"
		"  rm                      remove files and trees\n"
		"  mv                      rename or move, on one server\n"
		"  ln                      make hard links and symlinks\n"
		"  lock                    run a command while holding a lock on a file\n"
		"  chmod, chown, touch     change modes, owners and times\n"
		"  getfacl, setfacl        show or change access control lists\n"
		"  getfattr, setfattr      show or change extended attributes\n",
	.examples = "  nfstool diagnose nfs://filer/builds\n"
		    "  nfstool du -h -d 1 nfs://filer/builds\n"
		    "  nfstool ln -sfn 1.4.2 nfs://filer/builds/latest\n",
};

int main(int argc, char **argv)
{
	tool_start("nfstool");
	flags_next(argc, argv, &syntax);
	if (optind == argc)
		report_usage("a command is needed");
	for (size_t i = 0; i < COUNT_OF(commands); i++) {
		if (strcasecmp(argv[optind], commands[i].name) == 0) {
			commands[i].run(argc - optind, argv + optind);
			progress_stop();
			tree_free_all();
			return tool_finish();
		}
	}
	const char *advice = foreign_command(argv[optind]);

	report_usage("'%s' is not a command%s%s", argv[optind], advice ? ": " : "",
	             advice ? advice : "");
}
