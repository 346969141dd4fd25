/* A call, and the steps that it goes through: decode, rules, procedure, log, reply. */
#ifndef SERVER_SERVER_H
#define SERVER_SERVER_H

#include "files.h"
#include "net.h"
#include "rules.h"

#define LAST_FRAGMENT 0x80000000U

enum { TRANSFER_MAX = 1 << 20, TEXT_MAX = 4096, GROUPS_MAX = 16, NOBODY = 65534 };
enum { NANOSECONDS = 1000000000 };
enum { MAY_EXECUTE = 1, MAY_WRITE = 2, MAY_READ = 4 };

struct identity {
	uint32_t uid, gid, group_count, groups[GROUPS_MAX];
};

/* A sattr3. */
struct change {
	bool set_mode, set_uid, set_gid, set_size;
	uint32_t mode, uid, gid;
	uint64_t size;
	uint32_t time_how[2]; /* atime, then mtime */
	struct timespec times[2];
};

/* Writes the results that follow a good status; after any other they are discarded. */
typedef status procedure_fn(struct call *call, struct buffer *out);

struct procedure {
	const char *name, *group;
	enum program program;
	uint32_t number;
	const char *arguments; /* a letter for each, as decode.c reads them */
	procedure_fn *run;
	int failure_words; /* the absent attributes in a failure; -1 if results have no status */
	bool changes;
};

struct call {
	struct call *next;
	int64_t due;
	struct peer peer;
	struct buffer record;
	struct plan plan;

	uint32_t xid, version, flavor;
	enum program program;
	const struct procedure *procedure; /* NULL if there is none */
	status verdict;                    /* of decoding */
	struct identity sent, user;        /* before and after squashing */

	struct object object, other;
	char name[TEXT_MAX + 1], other_name[TEXT_MAX + 1];
	uint64_t offset, verifier;
	uint32_t count, how, type, major, minor;
	const char *how_name;
	struct reader data;
	struct change change;
	struct timespec guard;
	struct stat on_arrival; /* of `object`, for "stale-attributes" */
	enum program wanted;    /* of rpcbind */
	uint32_t wanted_version;
	bool fragmented, guarded, wants_tcp;
};

/* Ends with a row that has no name. */
extern const struct procedure procedures[];

/* Returns false if the record is no call at all. */
bool call_decode(struct call *call);
/* What "name=" matches. */
const char *call_subject(const struct call *call);

/* Takes over the record. */
void dispatch_record(struct connection *connection, struct buffer record, bool fragmented);
void dispatch_watch(struct watch *watch);
void dispatch_held(void);
/* Carries out the actions that change the server's state. */
void dispatch_upheavals(const struct plan *plan);

void reply_start(struct buffer *reply, const struct call *call, status result);
void reply_send(const struct call *call, struct buffer *reply);

/* These heed only a change that "reply-cache" has picked. */
bool cache_find(const struct call *call, struct buffer *reply);
void cache_add(const struct call *call, const struct buffer *reply);
void cache_clear(void);

void log_open(const char *path);
void log_call(const struct call *call, const status *result);

void handles_expire(bool roots_too);
void get_handle(struct reader *reader, struct object *object);
void put_handle(struct buffer *out, const struct call *call, const struct object *object);
/* Applies the export's rules on ports, identities and changes to a call that has a handle. */
status export_admit(struct call *call);
/* Looks a name up in a directory, without checking permissions. */
status object_child(const struct call *call, const struct object *directory, const char *name,
                    struct object *child);

bool is_owner(const struct call *call, const struct stat *stat);
bool in_group(const struct call *call, uint32_t gid);
bool may(const struct call *call, const struct object *object, unsigned rights);
/* For a caller who is neither root nor the owner. The file need not have an ACL. */
bool acl_allows(const struct call *call, const struct object *object, unsigned rights);
/* What a directory's default ACL leaves of the mode that a new entry asks for. */
uint32_t acl_inherited_mode(const struct object *directory, uint32_t mode);
/* A time at the precision that the rules give the file system. */
struct timespec coarse_time(const struct call *call, struct timespec time);
uint64_t fileid_of(const struct call *call, const struct object *object);
/* Whether it is a directory with these rights for the caller. */
status check_directory(const struct call *call, const struct object *directory, unsigned rights);
status check_name(const char *name);
void put_attributes(struct buffer *out, const struct call *call, const struct object *object,
                    const struct stat *stat);
/* Fresh attributes, as a post_op_attr, and as the wcc_data of a change. */
void put_post_op(struct buffer *out, const struct call *call, const struct object *object);
void put_wcc(struct buffer *out, const struct call *call, const struct object *object);
/* A post_op_fh3. */
void put_optional_handle(struct buffer *out, const struct call *call, const struct object *object);
status set_owner(struct node *node, uint32_t uid, uint32_t gid);
status apply_change(const struct call *call, const struct object *object,
                    const struct change *change);

/* These turn names into the ones that `fold` and `name-max` make them stand for. */
void respell(const struct call *call, const struct object *directory, char name[TEXT_MAX + 1]);
void respell_arguments(struct call *call);

/* For the listings that "fickle" restarts. */
void listings_note_removal(void);

procedure_fn nfs_getattr, nfs_setattr, nfs_lookup, nfs_access, nfs_readlink, nfs_read, nfs_write,
	nfs_create, nfs_mkdir, nfs_symlink, nfs_mknod, nfs_remove, nfs_rmdir, nfs_rename, nfs_link,
	nfs_readdir, nfs_readdirplus, nfs_fsstat, nfs_fsinfo, nfs_pathconf, nfs_commit, mount_mnt,
	mount_dump, mount_export, rpcbind_getaddr, acl_getacl, acl_setacl;

#endif
