/*
 * Signs, encrypts and checks long bodies on a pool of threads, since that takes milliseconds each.
 * All of these need the engine's lock. A try has at most one piece of work at a time.
 */
#ifndef RPC_GSS_WORK_H
#define RPC_GSS_WORK_H

#include "rpc/message.h"

/* These two return false if the caller has to do it after all. */
bool work_start_sealing(struct rpc_call *call);
/* The record is delivered again when it has been opened. */
bool work_start_opening(struct rpc_call *call, struct slice record);

bool work_is_done(const struct auth_try *auth_try);
/* These two give what kerberos_seal and kerberos_open would have, and end the work. */
int work_take_message(struct auth_try *auth_try, struct outgoing *message, nfsc_error *error);
int work_take_results(struct auth_try *auth_try, struct slice *results, nfsc_error *error);
/* For a try that is over, whether it has work or not. */
void work_drop(struct auth_try *auth_try);

#endif
