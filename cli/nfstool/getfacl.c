/* nfstool getfacl: prints ACLs, in the long form of acl(5) or that of nfs4_acl(5). */
#include "../common/acl_text.h"
#include "../common/ahead.h"
#include "../common/attrs.h"
#include "../common/flags.h"
#include "../common/found.h"
#include "../common/jobs.h"
#include "../common/memory.h"
#include "../common/ordered.h"
#include "../common/output.h"
#include "../common/path.h"
#include "../common/rules.h"
#include "commands.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { WINDOW = 1024 };

static const struct option flags[] = {
	{"absolute-names", no_argument, NULL, 'p'}, {"access", no_argument, NULL, 'a'},
	{"all-effective", no_argument, NULL, 'e'},  {"default", no_argument, NULL, 'd'},
	{"no-effective", no_argument, NULL, 'E'},   {"numeric", no_argument, NULL, 'n'},
	{"omit-header", no_argument, NULL, 'c'},    {"recursive", no_argument, NULL, 'R'},
	{"skip-base", no_argument, NULL, 's'},      {0},
};

static const struct syntax syntax = {
	.command = "getfacl",
	.letters = "acdeEnpRs",
	.flags = flags,
	.walks = true,
	.lists = true,
	.help = "Usage: nfstool getfacl [FLAG...] LOCATION...\n"
		"Print access control lists, as getfacl or nfs4_getfacl does.\n\n"
		"  -R, --recursive         also all below a directory, but for symlinks\n"
		"  -a, --access            only the access ACL\n"
		"  -d, --default           only the default ACL\n"
		"  -s, --skip-base         skip what has no more than a mode\n"
		"  -c, --omit-header       no comments with the name, owner and group\n"
		"  -n, --numeric           numbers for users and groups\n"
		"  -e, --all-effective     always show what the mask leaves of an entry\n"
		"  -E, --no-effective      never show that\n"
		"  -p, --absolute-names    changes nothing: paths are always absolute\n",
	.examples = "  nfstool getfacl -Rs nfs://filer/projects\n"
		    "  nfstool getfacl filer:/db/a | nfstool setfacl --set-file=- filer:/db/b\n",
};

static struct {
	enum { EFFECTIVE_IF_LESS, EFFECTIVE_ALWAYS, EFFECTIVE_NEVER } effective;
	bool access, defaults, numeric, omit_header, recursive, skip_base;
} options;

struct subject {
	const struct remote *remote;
	char *below;
	nfsc_node *node;
	nfsc_attrs attrs;
	nfsc_acl *acl;
};

/* With octal escapes for what would end a field or a line. */
static void print_quoted(const char *text, const char *special)
{
	while (*text) {
		char *plain = must(strndup(text, strcspn(text, special)));

		output_text(plain);
		text += strlen(plain);
		free(plain);
		if (*text == '\\')
			fputs("\\\\", stdout);
		else if (*text)
			printf("\\%03o", (unsigned char)*text);
		text += *text != '\0';
	}
}

static void print_id(uint32_t id, const char *(*name_of)(uint32_t id))
{
	if (options.numeric)
		printf("%" PRIu32, id);
	else
		print_quoted(name_of(id), "\\:,# \t\n\r");
}

static void print_header(const struct subject *subject)
{
	char *path = must(path_join(subject->remote->tidy, subject->below));
	uint32_t mode = subject->attrs.mode;

	fputs("# file: ", stdout);
	print_quoted(path, "\\\n\r");
	fputs("\n# owner: ", stdout);
	print_id(subject->attrs.uid, user_name);
	fputs("\n# group: ", stdout);
	print_id(subject->attrs.gid, group_name);
	putchar('\n');
	if (mode & (S_ISUID | S_ISGID | S_ISVTX))
		printf("# flags: %c%c%c\n", mode & S_ISUID ? 's' : '-', mode & S_ISGID ? 's' : '-',
		       mode & S_ISVTX ? 't' : '-');
	free(path);
}

static void print_entries(const nfsc_acl *part, const char *prefix)
{
	const nfsc_ace *mask = NULL;

	for (uint32_t i = 0; i < part->count; i++)
		if (part->entries[i].who == NFSC_ACE_MASK && options.effective != EFFECTIVE_NEVER)
			mask = &part->entries[i];
	for (uint32_t i = 0; i < part->count; i++) {
		const nfsc_ace *entry = &part->entries[i];

		printf("%s%s:", prefix, acl_tag_text(entry->who));
		if (ace_is_named(entry))
			print_id(entry->id, entry->who == NFSC_ACE_USER ? user_name : group_name);
		printf(":%s", acl_rights_text(entry->rights));
		if (mask && ace_is_masked(entry) &&
		    (options.effective == EFFECTIVE_ALWAYS || (entry->rights & ~mask->rights)))
			printf("\t#effective:%s", acl_rights_text(entry->rights & mask->rights));
		putchar('\n');
	}
}

/* An entry may count both for the directory and for what is made in it. */
static void print_nfs4(const struct subject *subject)
{
	if (!options.omit_header)
		print_header(subject);
	for (uint32_t i = 0; i < subject->acl->count; i++) {
		const nfsc_ace *entry = &subject->acl->entries[i];

		if (!(options.access && !(entry->flags & ACE4_INHERIT_ONLY)) &&
		    !(options.defaults && entry->flags & ACE4_INHERITANCE))
			continue;
		char *text = must(ace4_text(entry, options.numeric));

		output_text(text);
		putchar('\n');
		free(text);
	}
	putchar('\n');
}

static void print_subject(const struct subject *subject)
{
	const nfsc_acl *acl = subject->acl;
	uint32_t split = 0;

	while (split < acl->count && !(acl->entries[split].flags & NFSC_ACE_DEFAULT))
		split++;
	const nfsc_acl access = {.entries = acl->entries, .count = options.access ? split : 0};
	const nfsc_acl defaults = {.entries = acl->entries + split,
	                           .count = options.defaults ? acl->count - split : 0};

	if (options.skip_base && !acl_is_extended(&access) && defaults.count == 0)
		return;
	if (!options.omit_header)
		print_header(subject);
	print_entries(&access, "");
	print_entries(&defaults, options.access ? "default:" : "");
	if (!options.omit_header || access.count + defaults.count > 0)
		putchar('\n');
}

static int64_t fetch_acl(void *context, nfsc_error *error)
{
	struct subject *subject = context;

	subject->acl = nfsc_get_acl(subject->remote->client, subject->node, "", 0, error);
	return subject->acl ? 0 : -error->code;
}

static void report_subject(void *context, int64_t result, nfsc_error *error)
{
	struct subject *subject = context;

	if (result < 0)
		remote_report(subject->remote, subject->below, error);
	else if (output_ok())
		(acl_is_nfs4(subject->acl) ? print_nfs4 : print_subject)(subject);
	nfsc_node_unref(subject->node);
	free(subject->acl);
	free(subject->below);
	free(subject);
}

static void add(struct ordered *queue, const struct remote *remote, const char *below,
                nfsc_node *node, const nfsc_attrs *attrs)
{
	struct subject *subject = must(malloc(sizeof *subject));

	*subject = (struct subject){.remote = remote,
	                            .below = must(strdup(below)),
	                            .node = nfsc_node_ref(node),
	                            .attrs = *attrs};
	ordered_add(queue, fetch_acl, subject);
}

static void add_tree(struct ordered *queue, const struct remote *remote, nfsc_node *node)
{
	const struct rules_top top = remote_top(remote);
	nfsc_walk *walk = rules_new_walk_below(NFSC_WALK_RECURSIVE | NFSC_WALK_SORTED,
	                                       PARTIALS_SKIP, &top, 1);
	const nfsc_entry *entry;
	nfsc_error error;
	nfsc_dir *dir = nfsc_opendir(remote->client, node, "", 0, walk, &error);
	int result = dir ? 0 : -1;

	while (dir && output_ok() && (result = nfsc_readdir(dir, &entry, &error)) > 0) {
		if (entry->event == NFSC_ENTRY_ERROR)
			remote_report(remote, entry->path, entry->error);
		else if (entry->attrs->type != NFSC_TYPE_SYMLINK)
			add(queue, remote, entry->path, entry->node, entry->attrs);
	}
	if (result < 0)
		remote_report(remote, "", &error);
	nfsc_closedir(dir);
	nfsc_walk_free(walk);
}

static int find_operand(void *queue, const struct remote *remote, void *found, nfsc_error *error)
{
	(void)queue;
	return found_fetch(found, remote, 0, error);
}

static bool add_operand(void *queue, const struct remote *remote, void *result)
{
	const struct found *found = result;

	if (rules_choose_operand(remote->path, &found->attrs))
		add(queue, remote, "", found->node, &found->attrs);
	if (options.recursive && found->attrs.type == NFSC_TYPE_DIRECTORY)
		add_tree(queue, remote, found->node);
	return output_ok();
}

static void read_flags(int argc, char **argv)
{
	int flag;

	while ((flag = flags_next(argc, argv, &syntax)) != -1) {
		options.access |= flag == 'a';
		options.defaults |= flag == 'd';
		options.numeric |= flag == 'n';
		options.omit_header |= flag == 'c';
		options.recursive |= flag == 'R';
		options.skip_base |= flag == 's';
		if (flag == 'e' || flag == 'E')
			options.effective = flag == 'e' ? EFFECTIVE_ALWAYS : EFFECTIVE_NEVER;
	}
	if (!options.access && !options.defaults)
		options.access = options.defaults = true;
}

void command_getfacl(int argc, char **argv)
{
	read_flags(argc, argv);

	const struct ahead finding = {.fetch = find_operand,
	                              .use = add_operand,
	                              .release = found_release,
	                              .result_size = sizeof(struct found),
	                              .context = ordered_new(report_subject, JOBS_AT_ONCE, WINDOW)};

	ahead_run_operands(&finding, argc, argv, WILDCARDS_EXPAND);
	ordered_free(finding.context);
}
