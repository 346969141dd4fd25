/* nfstool setfacl: changes ACLs. */
#include "../common/acl_text.h"
#include "../common/flags.h"
#include "../common/memory.h"
#include "../common/report.h"
#include "acl4_edit.h"
#include "acl_parse.h"
#include "alter.h"
#include "commands.h"

#include <stdlib.h>
#include <string.h>

enum { FLAG_MASK = FLAG_OWN, FLAG_SET, FLAG_SET_FILE };

static const struct option flags[] = {
	{"default", no_argument, NULL, 'd'},
	{"mask", no_argument, NULL, FLAG_MASK},
	{"modify", required_argument, NULL, 'm'},
	{"modify-file", required_argument, NULL, 'M'},
	{"no-mask", no_argument, NULL, 'n'},
	{"recursive", no_argument, NULL, 'R'},
	{"remove", required_argument, NULL, 'x'},
	{"remove-all", no_argument, NULL, 'b'},
	{"remove-default", no_argument, NULL, 'k'},
	{"remove-file", required_argument, NULL, 'X'},
	{"set", required_argument, NULL, FLAG_SET},
	{"set-file", required_argument, NULL, FLAG_SET_FILE},
	{0},
};

static const struct syntax syntax = {
	.command = "setfacl",
	.letters = "bdkm:M:nRx:X:",
	.flags = flags,
	.walks = true,
	.lists = true,
	.globs = true,
	.help = "Usage: nfstool setfacl [FLAG...] LOCATION...\n"
		"Change access control lists, as setfacl does. ENTRIES are such as\n"
		"u:alice:rw,g:1000:rX,d:o::- or, for NFSv4, A::alice:rwa,D:fdg:1000:w.\n"
		"A FILE (-: standard input) is as from getfacl.\n\n"
		"  -m, --modify ENTRIES    add or change these\n"
		"  -M, --modify-file FILE  the same, from a file\n"
		"  -x, --remove ENTRIES    remove these, which are written without rights\n"
		"  -X, --remove-file FILE  the same, from a file\n"
		"      --set ENTRIES       replace the ACL\n"
		"      --set-file FILE     the same, from a file\n"
		"  -b, --remove-all        leave only the mode\n"
		"  -k, --remove-default    remove the default ACL\n"
		"  -d, --default           all entries are for the default ACL\n"
		"  -n, --no-mask           do not recalculate the mask\n"
		"      --mask              recalculate it, even if it is given\n"
		"  -R, --recursive         also all below a directory, but for symlinks\n",
	.examples =
		"  nfstool setfacl -m u:1000:rw nfs://filer/db/dump\n"
		"  nfstool setfacl -R -m g:staff:rwX,d:g:staff:rwX nfs://filer/projects/shared\n",
};

/* A flag that changes ACLs. They are read once all flags are known, since -d may come last. */
struct request {
	int flag;
	const char *value;
};

/* Static, so that they are no leak if a usage error ends the program. */
static struct request *requests;
static struct acl_edit edit, given;

static int change_acl(nfsc *client, nfsc_node *node, const nfsc_attrs *attrs, nfsc_error *error)
{
	if (attrs->type == NFSC_TYPE_SYMLINK)
		return 0;
	nfsc_acl *old = nfsc_get_acl(client, node, "", 0, error);
	nfsc_acl edited = {0};

	if (!old)
		return -error->code;
	bool is_nfs4 = acl_is_nfs4(old) || edit.model == NFSC_ACL_NFS4;
	int result = is_nfs4 ? acl4_edit_change(&edit, old, client, node, attrs, error)
	                     : acl_edit_apply(&edit, old, attrs->type == NFSC_TYPE_DIRECTORY,
	                                      &edited, error);

	if (result == 0 && !is_nfs4 && !acl_same_entries(old, &edited))
		result = nfsc_set_acl(client, node, "", 0, &edited, error);
	free(edited.entries);
	free(old);
	return result;
}

static bool names_file(int flag)
{
	return flag == 'M' || flag == 'X' || flag == FLAG_SET_FILE;
}

/* --set replaces only the part, access or default, for which it has entries. */
static void add_entries(const struct request *request, bool all_default)
{
	int flag = request->flag;
	bool replaces = flag == FLAG_SET || flag == FLAG_SET_FILE;
	enum acl_action action = flag == 'x' || flag == 'X' ? ACL_REMOVE : ACL_PUT;

	given.model = edit.model;
	(names_file(flag) ? acl_parse_file : acl_parse_text)(&given, action, request->value);
	edit.model = given.model;
	if (all_default && edit.model == NFSC_ACL_NFS4)
		report_usage("-d is for POSIX entries: give NFSv4 entries the flags fdi");
	if (given.count == 0 && (replaces || !names_file(flag)))
		report_usage("'%s' holds no ACL entry, such as u:1000:rw", request->value);
	for (size_t i = 0; i < given.count; i++) {
		if (all_default)
			given.steps[i].entry.flags = NFSC_ACE_DEFAULT;
		if (replaces)
			acl_edit_add(
				&edit, ACL_CLEAR,
				(nfsc_ace){.flags = given.steps[i].entry.flags & NFSC_ACE_DEFAULT});
	}
	for (size_t i = 0; i < given.count; i++)
		acl_edit_add(&edit, action, given.steps[i].entry);
	free(given.steps);
	given = (struct acl_edit){0};
}

static void add_requests(size_t count, bool all_default)
{
	bool input_taken = flags_files_from() && strcmp(flags_files_from(), "-") == 0;

	if (count == 0)
		report_usage("a change is needed: -m, -x, -b, -k or --set");
	for (const struct request *request = requests; request < requests + count; request++) {
		if (names_file(request->flag) && strcmp(request->value, "-") == 0) {
			if (input_taken)
				report_usage("only one flag can read standard input");
			input_taken = true;
		}
		if (request->flag == 'b')
			acl_edit_add(&edit, ACL_KEEP_BASE, (nfsc_ace){0});
		if (request->flag == 'b' || request->flag == 'k')
			acl_edit_add(&edit, ACL_CLEAR, (nfsc_ace){.flags = NFSC_ACE_DEFAULT});
		else
			add_entries(request, all_default);
	}
}

void command_setfacl(int argc, char **argv)
{
	struct alteration alteration = {.verb = "setfacl", .perform = change_acl};
	bool all_default = false;
	size_t count = 0;
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		if (flag == 'R') {
			alteration.recursive = edit.files_skip_defaults = true;
		} else if (flag == 'd') {
			all_default = true;
		} else if (flag == 'n' || flag == FLAG_MASK) {
			edit.recalculate = flag == 'n' ? MASK_NEVER : MASK_ALWAYS;
		} else {
			requests = must_grow(requests, count, sizeof *requests);
			requests[count++] = (struct request){.flag = flag, .value = optarg};
		}
	}
	add_requests(count, all_default);
	alter_operands(&alteration, argc, argv);
	for (size_t i = 0; i < edit.count; i++)
		free((void *)edit.steps[i].entry.name);
	free(edit.steps);
	free(requests);
}
