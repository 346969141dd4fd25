/* Dates and ages, as nfsclient(7) gives them. A bad one is a usage error that names `flag`. */
#ifndef CLI_COMMON_WHEN_H
#define CLI_COMMON_WHEN_H

#include <nfsclient.h>

/* A date, or an age such as "7d" or "2 hours ago". */
nfsc_time parse_when(const char *flag, const char *text);
/* The same, but an age must say "ago": to GNU touch, "2 hours" lies in the future. */
nfsc_time parse_date(const char *flag, const char *text);
/* [[CC]YY]MMDDhhmm[.ss], as touch -t takes it. */
nfsc_time parse_stamp(const char *flag, const char *text);

#endif
