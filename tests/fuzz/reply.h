/* The halves of the reply target: reply.c plays the RPC engine, and the others make the calls. */
#ifndef TESTS_FUZZ_REPLY_H
#define TESTS_FUZZ_REPLY_H

#include "fuzz.h"

/* `results` is what every call will be answered with, if `accepted`; otherwise each fails. */
void try_procedure(uint32_t procedure, bool accepted, struct input results);
void try_mount(bool accepted, struct input results);
void try_export(bool accepted, struct input results);
void try_rpcbind(bool accepted, struct input results);
void try_acl(struct input lists);

#endif
