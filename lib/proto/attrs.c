#include "proto/attrs.h"

#include <string.h>

bool time_equals(nfsc_time a, nfsc_time b)
{
	return a.seconds == b.seconds && a.nanoseconds == b.nanoseconds;
}

bool fileids_differ(const nfsc_attrs *a, const nfsc_attrs *b)
{
	return a->fileid != 0 && b->fileid != 0 && a->fileid != b->fileid;
}

bool attrs_match(const nfsc_attrs *a, const nfsc_attrs *b)
{
	return a->type == b->type && !fileids_differ(a, b) && a->size == b->size &&
	       time_equals(a->mtime, b->mtime) && time_equals(a->ctime, b->ctime);
}

bool handle_equals(const nfsc_handle *a, const nfsc_handle *b)
{
	return a->size == b->size && memcmp(a->bytes, b->bytes, a->size) == 0;
}
