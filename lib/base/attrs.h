/* Comparisons of times, attributes and file handles. */
#ifndef BASE_ATTRS_H
#define BASE_ATTRS_H

#include <nfsclient.h>
#include <stdbool.h>
#include <string.h>

/* Negative, zero or positive, as for qsort. */
static inline int time_compare(nfsc_time a, nfsc_time b)
{
	if (a.seconds != b.seconds)
		return a.seconds < b.seconds ? -1 : 1;
	return (a.nanoseconds > b.nanoseconds) - (a.nanoseconds < b.nanoseconds);
}

/* Some servers give a fileid of 0, in some replies or in all. It is neither equal nor different. */
static inline bool fileids_equal(const nfsc_attrs *a, const nfsc_attrs *b)
{
	return a->fileid != 0 && a->fileid == b->fileid;
}

static inline bool fileids_differ(const nfsc_attrs *a, const nfsc_attrs *b)
{
	return a->fileid != 0 && b->fileid != 0 && a->fileid != b->fileid;
}

/* Whether a file has the size and times that it had. */
static inline bool attrs_unchanged(const nfsc_attrs *before, const nfsc_attrs *now)
{
	return before->size == now->size && time_compare(before->mtime, now->mtime) == 0 &&
	       time_compare(before->ctime, now->ctime) == 0;
}

/* Whether nothing shows that the file has changed, or is another one. */
static inline bool attrs_match(const nfsc_attrs *a, const nfsc_attrs *b)
{
	return a->type == b->type && !fileids_differ(a, b) && attrs_unchanged(a, b);
}

/* Different handles may still stand for one file (RFC 1813, section 2.6). */
static inline bool handle_equals(const nfsc_handle *a, const nfsc_handle *b)
{
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}

#endif
