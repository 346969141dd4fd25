/* The connection options, and one shared client for each host and set of options. */
#ifndef CLI_COMMON_SERVERS_H
#define CLI_COMMON_SERVERS_H

#include <nfsclient.h>

#include <stdbool.h>

/* The flags come on top of NFSCLIENT_OPTIONS. Bad options end the program. */
void servers_open(void);
void servers_parse_options(const char *list);
void servers_set_timeout(const char *seconds);
void servers_want_stats(void);
/* Prints --stats, and frees the clients. */
void servers_close(void);

/* Lends the client for `location`, which was parsed from `text`. Give it only absolute paths. */
nfsc *servers_client(const char *text, const nfsc_location *location);
/* For a tool that makes its own client: all the options, which the caller frees. */
nfsc_options *servers_options(const nfsc_location *location);
/* Takes over such a client, in place of any that the location had. */
void servers_keep(const nfsc_location *location, nfsc *client);
/* An option's value as the location, the flags or the environment set it, or NULL. */
const char *servers_option(const nfsc_location *location, const char *key);
/* Cancels every client. Any thread may, once the operands are parsed; a signal handler may not. */
void servers_cancel(void);

/*
 * Reports a failure of `client`, from any thread. After a timeout it cancels the client, so that
 * the remaining files do not each wait as long; their failures share one message.
 */
void servers_report(nfsc *client, const char *location, const nfsc_error *error);

#endif
