#include "config/option_table.h"

#include "base/clock.h"
#include "base/macros.h"
#include "base/number.h"
#include "proto/transfer.h"
#include "xdr/fields.h"

#include <string.h>
#include <strings.h>

struct word {
	const char *name;
	uint32_t value;
};

static const struct word answers[] = {{"no", RESVPORT_NO},     {"0", RESVPORT_NO},
                                      {"yes", RESVPORT_YES},   {"1", RESVPORT_YES},
                                      {"auto", RESVPORT_AUTO}, {NULL, 0}};
static const struct word flavors[] = {{"sys", FLAVOR_SYS},     {"none", FLAVOR_NONE},
                                      {"krb5", FLAVOR_KRB5},   {"krb5i", FLAVOR_KRB5I},
                                      {"krb5p", FLAVOR_KRB5P}, {NULL, 0}};
static const struct word transports[] = {{"none", XPRTSEC_NONE},
                                         {"tls", XPRTSEC_TLS},
                                         {"mtls", XPRTSEC_MTLS},
                                         {"tunnel", XPRTSEC_TUNNEL},
                                         {NULL, 0}};
static const struct word versions[] = {{"auto", VERSION_AUTO},
                                       {"3", VERSION_3},
                                       {"4", VERSION_4},
                                       {"4.1", 41},
                                       {"4.2", 42},
                                       {NULL, 0}};

const char *options_flavor_name(uint32_t flavor)
{
	const struct word *word = flavors;

	while (word->name && word->value != flavor)
		word++;
	return word->name;
}

static bool find_word(const struct word *words, const char *text, uint32_t *value)
{
	while (words->name && strcasecmp(words->name, text) != 0)
		words++;
	*value = words->value;
	return words->name != NULL;
}

static bool parse_number(const char *text, uint64_t least, uint64_t most, uint32_t *value)
{
	uint64_t number;
	bool valid = number_read(&text, most, &number) && !*text && number >= least;

	*value = (uint32_t)number;
	return valid;
}

static bool read_text(const char *value, void *field)
{
	*(const char **)field = value;
	return *value != '\0';
}

static bool read_export(const char *value, void *field)
{
	return read_text(value, field) && strlen(value) <= XDR_MOUNT_PATH_MAX;
}

static bool read_port(const char *value, void *field)
{
	uint32_t port;
	bool valid = parse_number(value, 1, UINT16_MAX, &port);

	*(uint16_t *)field = (uint16_t)port;
	return valid;
}

static bool read_id(const char *value, void *field)
{
	return parse_number(value, 0, UINT32_MAX, field);
}

static bool read_count(const char *value, void *field)
{
	return parse_number(value, 1, UINT32_MAX, field);
}

static bool read_connections(const char *value, void *field)
{
	return parse_number(value, 1, RPC_CONNECTIONS_MAX, field);
}

static bool read_groups(const char *value, void *field)
{
	struct auth_identity *identity = field;
	uint64_t group;

	identity->groups_left_out = 0;
	for (identity->group_count = 0; *value; value += value[0] == ':' && value[1]) {
		if (identity->group_count == AUTH_GROUPS_MAX ||
		    !number_read(&value, UINT32_MAX, &group))
			return false;
		identity->groups[identity->group_count++] = (uint32_t)group;
	}
	return true;
}

static bool read_switch(const char *value, void *field)
{
	uint32_t answer;
	bool valid = find_word(answers, value, &answer) && answer != RESVPORT_AUTO;

	*(bool *)field = answer == RESVPORT_YES;
	return valid;
}

static bool read_resvport(const char *value, void *field)
{
	uint32_t answer;
	bool valid = find_word(answers, value, &answer);

	*(enum rpc_resvport *)field = (enum rpc_resvport)answer;
	return valid;
}

static bool read_flavor(const char *value, void *field)
{
	return find_word(flavors, value, field);
}

static bool read_transport(const char *value, void *field)
{
	uint32_t mode;
	bool valid = find_word(transports, value, &mode);

	*(enum rpc_xprtsec *)field = (enum rpc_xprtsec)mode;
	return valid;
}

static bool read_duration(const char *value, void *field)
{
	return number_parse_duration(value, field);
}

/* It is the most in one call, so more than we ever send is no error. */
static bool read_size(const char *value, void *field)
{
	uint64_t size = 0;
	bool valid = nfsc_parse_size(value, &size, NULL) == 0 && size > 0;

	*(uint32_t *)field = (uint32_t)LESSER(size, PROTO_TRANSFER_MAX);
	return valid;
}

/* libnfs takes "MAXCOUNT" or "DIRCOUNT,MAXCOUNT". */
static bool read_page_size(const char *value, void *field)
{
	const char *comma = strchr(value, ',');

	return read_size(comma ? comma + 1 : value, field);
}

/* libnfs counts tenths of a second for each try, so a small one must not cut the whole short. */
static bool read_timeo(const char *value, void *field)
{
	int64_t *timeout = field;
	uint32_t tenths;

	if (parse_number(value, 0, UINT32_MAX, &tenths) && *timeout != 0)
		*timeout = GREATER(*timeout, tenths * (SECOND / 10));
	return true;
}

static bool read_version(const char *value, void *field)
{
	return find_word(versions, value, field);
}

static bool ignore(const char *value, void *field)
{
	(void)value, (void)field;
	return true;
}

#define AT(member) offsetof(struct settings, member)
#define PORT "a port from 1 to 65535"
#define ID "a number from 0 to 4294967295"
#define SIZE "a size such as 65536 or 64K"

const struct option_spec option_table[OPTION_COUNT] = {
	{"export", read_export, AT(export_path), "a path of at most 1024 bytes"},
	{"nfsport", read_port, AT(nfs_port), PORT},
	{"mountport", read_port, AT(mount_port), PORT},
	{"rpcbindport", read_port, AT(rpc.rpcbind_port), PORT},
	{"uid", read_id, AT(view.identity.uid), ID},
	{"gid", read_id, AT(view.identity.gid), ID},
	{"groups", read_groups, AT(view.identity), "at most 16 numbers, such as 4:24"},
	{"resvport", read_resvport, AT(rpc.resvport), "auto, yes or no"},
	{"srcaddr", read_text, AT(rpc.source_address), "a local address"},
	{"if", read_text, AT(rpc.interface), "an interface's name"},
	{"timeo", read_timeo, AT(view.timeout), ""},
	{"timeout", read_duration, AT(view.timeout), "seconds, such as 30 or 0.5"},
	{"nconnect", read_connections, AT(rpc.connections), "a number from 1 to 16"},
	{"spread", read_switch, AT(rpc.spread), "yes or no"},
	{"rsize", read_size, AT(read_size), SIZE},
	{"wsize", read_size, AT(write_size), SIZE},
	{"maxentries", read_count, AT(entries_max), "a number from 1 to 4294967295"},
	{"readonly", read_switch, AT(view.readonly), "yes or no"},
	{"sec", read_flavor, AT(view.flavor), "sys, none, krb5, krb5i or krb5p"},
	{"xprtsec", read_transport, AT(rpc.tls.mode), "none, tls, mtls or tunnel"},
	{"cafile", read_text, AT(rpc.tls.ca_file), "a file's path"},
	{"cert", read_text, AT(rpc.tls.certificate_file), "a file's path"},
	{"key", read_text, AT(rpc.tls.key_file), "a file's path"},
	{"servername", read_text, AT(rpc.tls.server_name), "a host name or an address"},
	{"version", read_version, AT(version), "auto, 3, 4, 4.1 or 4.2"},
	/* The rest, and timeo, keep URLs that were written for libnfs working. */

	{"readdir-buffer", read_page_size, AT(page_size), SIZE},
	{"retrans", ignore, 0, ""},
	{"autoreconnect", ignore, 0, ""},
	{"tcp-syncnt", ignore, 0, ""},
	{"dircache", ignore, 0, ""},
	{"readahead", ignore, 0, ""},
	{"pagecache", ignore, 0, ""},
	{"auto-traverse-mounts", ignore, 0, ""},
	{"debug", ignore, 0, ""},
};

const struct option_spec *option_find(const char *key)
{
	if (strcasecmp(key, "port") == 0)
		key = "nfsport";
	if (strcasecmp(key, "vers") == 0 || strcasecmp(key, "nfsvers") == 0)
		key = "version";
	for (size_t i = 0; i < OPTION_COUNT; i++)
		if (strcasecmp(option_table[i].key, key) == 0)
			return &option_table[i];
	return NULL;
}

const char *option_advice(const char *key)
{
	static const char needless[] = "it is one of mount's, and not needed here; leave it out";
	static const struct {
		const char *key, *advice;
	} of_mount[] = {{"ro", "write readonly"},
	                {"noresvport", "write resvport=no"},
	                {"hard", "write timeout=0 to wait for ever"},

	                {"rw", needless},
	                {"soft", needless},
	                {"tcp", needless},
	                {"proto", needless},
	                {"nolock", needless},
	                {"intr", needless},
	                {"noatime", needless},
	                {"defaults", needless}};

	for (size_t i = 0; i < COUNT_OF(of_mount); i++)
		if (strcasecmp(of_mount[i].key, key) == 0)
			return of_mount[i].advice;
	return "nfsclient(7) lists the options";
}

bool option_takes_bare_key(const struct option_spec *spec)
{
	return spec->read == read_switch || spec->read == read_resvport || spec->read == ignore;
}

bool option_apply(const struct option_spec *spec, const char *value, struct settings *settings)
{
	return spec->read(value, (char *)settings + spec->field);
}

bool option_is_for_views(const struct option_spec *spec)
{
	return spec->field >= AT(view) && spec->field < AT(view) + sizeof(struct view_settings);
}
