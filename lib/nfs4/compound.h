/* Builds a COMPOUND (RFC 5661, 16.2) and decodes its reply. Nothing here does I/O. */
#ifndef NFS4_COMPOUND_H
#define NFS4_COMPOUND_H

#include "nfs4/attrs.h"
#include "proto/proto.h"

enum { COMPOUND_STEPS_MAX = 3 * PROTO_LOOKUP_MAX + 4, COMPOUND_STATEIDS_MAX = 2 };

/*
 * Stands for the root of the server's name space, and is sent as PUTROOTFH. So a path can be looked
 * up with no call before it.
 */
extern const nfsc_handle nfs4_root_handle;

/* What it means if the server carries an operation out twice, in rising order. */
enum nfs4_effect {
	EFFECT_NONE,
	EFFECT_ON_STATE, /* opens and locks, which end with the client */
	EFFECT_ALIKE,    /* the second time has the same effect and result */
	EFFECT_ONCE      /* the second time may fail because of the first */
};

struct nfs4_state;

/* What is kept of a compound once it has been sent. */
struct plan {
	const char *name;
	struct step {
		uint32_t op;
		void *result; /* NULL if it is not wanted */
	} steps[COMPOUND_STEPS_MAX];
	unsigned count;
	/* The steps that must succeed, or 0 for all. They end with the first that has an effect. */
	unsigned required;
	enum nfs4_effect effect;
	bool opens;
	nfsc_handle handle; /* the first that is put */
	bool changes_data;  /* of that file; for the builder to set */
	/* Stateids that are filled in each time that it is sent, from the state as it then is. */
	struct stateid_use {
		struct nfs4_state *state;
		u_int at;
	} uses[COMPOUND_STATEIDS_MAX];
	unsigned use_count, use_step;
};

struct compound {
	struct plan plan;
	XDR xdr;
	bool is_invalid;      /* an argument was too long */
	struct slice payload; /* ends the last operation's arguments */
	size_t expected;      /* the bytes of data or listing that were asked for */
	uint32_t words[RPC_ARGUMENTS_MAX / sizeof(uint32_t)];
};

/* The start of a reply. */
struct reply_head {
	COMPOUND4res compound;
	bool is_sequenced; /* SEQUENCE came first, and succeeded */
	SEQUENCE4resok sequence;
};

struct nfs4_reply {
	uint32_t status;
	unsigned done; /* the steps that succeeded */
	XDR rest;      /* what follows: a list, or the details of a failure */
};

/* Starts with SEQUENCE, and then puts `handle` unless it is NULL. */
void compound_begin(struct compound *compound, const nfsc_handle *handle);
/* For an operation that needs no session. */
void compound_begin_alone(struct compound *compound, uint32_t minor_version);
void compound_put(struct compound *compound, const nfsc_handle *handle);
/*
 * `arguments` and `result` have the operation's types in nfs4.x, but GETATTR's result is a
 * struct nfs4_attrs and SECINFO's a struct proto_flavors. The result must outlive the call.
 */
void compound_add(struct compound *compound, nfs_opnum4 op, const void *arguments, void *result);
/* `attrs` is left empty unless it succeeds. */
void compound_getattr(struct compound *compound, bitmap4 mask, struct nfs4_attrs *attrs);
/* Appends to the last operation's arguments. */
void compound_append(struct compound *compound, data4 bytes);
/* The next operation starts with the stateid of `state`. Call it twice for two of them. */
void compound_use(struct compound *compound, struct nfs4_state *state);
/* The compound has succeeded even if what is added from now on fails. */
void compound_end_required(struct compound *compound);
size_t compound_room(struct compound *compound);
/* For rpc_call_start. */
bool_t xdr_compound(XDR *xdr, struct compound *compound);
/* Overwrite parts of a sequenced compound that has been encoded. */
void compound_set_sequence(struct slice encoded, uint32_t minor_version, SEQUENCE4args sequence);
void compound_set_stateid(struct slice encoded, u_int at, stateid4 stateid);

bool reply_decode_head(struct slice bytes, struct reply_head *head);
/* Fills in the results of the steps that succeeded. Fails only if the reply is malformed. */
int reply_decode(struct slice bytes, const struct plan *plan, struct nfs4_reply *reply,
                 nfsc_error *error);
/* After READDIR: 1 for its next entry, or 0 at the page's end, with `eof`. */
int reply_next_entry(XDR *rest, entry4 *entry, bool *eof, nfsc_error *error);

static inline name4 name_to_wire(struct component name)
{
	return (name4){.bytes = name.name, .size = (u_int)LESSER(name.length, XDR_NAME_MAX + 1)};
}

#endif
