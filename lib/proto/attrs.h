/* Comparing times, attributes and file handles. */
#ifndef PROTO_ATTRS_H
#define PROTO_ATTRS_H

#include <nfsclient.h>
#include <stdbool.h>

bool time_equals(nfsc_time a, nfsc_time b);
/* Some servers give a fileid of 0 in some replies, which says nothing. */
bool fileids_differ(const nfsc_attrs *a, const nfsc_attrs *b);
/* Whether nothing shows that the file has changed, or is another one. */
bool attrs_match(const nfsc_attrs *a, const nfsc_attrs *b);
bool handle_equals(const nfsc_handle *a, const nfsc_handle *b);

#endif
