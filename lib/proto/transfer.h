/* The types of the calls that are kept in flight: reading, writing, committing and listing. */
#ifndef PROTO_TRANSFER_H
#define PROTO_TRANSFER_H

#include "base/buffer.h"
#include "base/event.h"
#include "base/macros.h"
#include "base/path.h"

#include <nfsclient.h>

/* The most that one read, write or page of a listing moves. */
#define PROTO_TRANSFER_MAX MIB
/* The longest name in a listing: 255 characters of UTF-16 can take 765 bytes. */
enum { PROTO_NAME_MAX = 1024 };

struct proto_ops;
struct proto_route;

/* The first member of a back end's own record of a call. One thread uses a call at a time. */
struct proto_call {
	const struct proto_ops *ops;
};

/* In every state but the first, finishing the call does not block. */
enum proto_state {
	PROTO_PENDING,
	PROTO_SUCCEEDED, /* by its status; the rest of the reply may still be malformed */
	PROTO_REFUSED,   /* by the server's status, or by the option readonly */
	PROTO_UNANSWERED /* it was cancelled or failed in transport; a new call might work */
};

/* In rising order, with the values of stable_how (RFC 1813, 3.3.7; RFC 5661, 18.32). */
enum proto_stability { PROTO_UNSTABLE, PROTO_DATA_SYNC, PROTO_FILE_SYNC };

/* A read, a write, or a commit of the whole file. Only `state` and `event` must outlive a start. */
struct proto_io {
	const nfsc_handle *handle;
	void *state; /* the back end's state of the open file, or NULL */
	uint64_t offset;
	uint32_t size;                  /* of a read */
	struct slice payload;           /* of a write; the call takes its own reference */
	enum proto_stability stability; /* the least that a write must reach */
	struct event *event;            /* raised whenever the call can advance; may be NULL */
	bool is_expendable;             /* as in an rpc_request: it may fail with ENOBUFS */
};

/* After a failure it is all zero. */
struct proto_io_result {
	struct slice data; /* of a read: at most what was asked for, and lent by the call */
	uint32_t count;    /* the bytes read or written; a write's count is not checked */
	bool eof;
	nfsc_attrs attrs;               /* after a read; the type is 0 if none came */
	bool attrs_are_later;           /* than the bytes, so that they vouch for them */
	enum proto_stability stability; /* that a write reached */
	/* A commit covers an unstable write only if the two results agree in both of these. */
	uint64_t verifier, peer;
	int64_t latency; /* of the last try */
};

/* One page of a directory. Only `event` must outlive a start. */
struct proto_list {
	const nfsc_handle *handle;
	uint64_t cookie, verifier; /* both 0 for the first page */
	uint32_t size;             /* the most bytes that the reply should have */
	bool names_only;
	struct event *event; /* raised whenever the call can advance; may be NULL */
};

struct proto_page {
	uint64_t verifier;
	/* Where the next page starts, so that it can be asked for before this one is decoded. */
	bool has_next_cookie;
	uint64_t next_cookie;
	size_t size; /* of the reply */
	int64_t latency;
};

/* The server may list "." and "..", and may leave out the attributes or the handle of any entry. */
struct proto_entry {
	struct component name; /* lent by the call; never empty, and free of slashes and NULs */
	uint64_t cookie;       /* continues the listing after this entry */
	nfsc_attrs attrs;      /* if the type is 0 they are unknown, and the rest is undefined */
	nfsc_handle handle;    /* of size 0 if it is unknown */
	bool eof; /* set only at the page's end, in place of the rest: no page follows */
};

/* Releases `*call` if there is one, and leaves it NULL. */
void proto_drop(struct proto_call **call);

#endif
