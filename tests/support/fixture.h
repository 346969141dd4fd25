/*
 * Gives each Check test an empty directory on a server.
 *
 *     check_PROGRAMS += tests/api/test_read
 *     tests_api_test_read_CPPFLAGS = $(FIXTURE_CPPFLAGS)
 *     tests_api_test_read_LDADD = $(FIXTURE_LIBS)
 *
 *     int main(void)
 *     {
 *             return FIXTURE_RUN(reads_a_file, survives_a_cut);
 *     }
 *
 * The server is the test server (see tests/server/README.md), unless the environment names a real
 * one: NFSC_TEST_URL is a writable export, NFSC_TEST_READONLY_URL a read-only view of it,
 * NFSC_TEST_DIRECTORY its local directory if it has one, and NFSC_TEST_SERVER its kind.
 *
 * Whatever goes wrong fails the test. Strings and arrays that are returned last until it ends.
 */
#ifndef TESTS_FIXTURE_H
#define TESTS_FIXTURE_H

#include <check.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Runs tests, each in a process and a directory of its own, and gives the exit status. */
#define FIXTURE_RUN(...) fixture_run((const TTest *[]){__VA_ARGS__, NULL}, false)
/* The same, for tests that need the test server: on a real one they are left out, not skipped. */
#define FIXTURE_RUN_SCRIPTED(...) fixture_run((const TTest *[]){__VA_ARGS__, NULL}, true)
int fixture_run(const TTest *const *tests, bool scripted);
/* Before they run, adds to the minute that each test may take. */
void fixture_allow_longer(unsigned seconds);

/* "test", "ganesha" or "knfsd". */
const char *fixture_server(void);
/* The directory's URL. `options` is NULL, or such as "uid=4242&timeout=2". */
const char *fixture_url(const char *options);
const char *fixture_readonly_url(void);
/* The directory's path on the server, such as "/export". */
const char *fixture_remote_path(void);
/* The local path of a name in the directory; NULL if the server's files are out of reach. */
const char *fixture_path(const char *name);

/* These work on any server, through the library where there is no local directory. */
void fixture_mkdir(const char *name);
void fixture_put(const char *name, const void *bytes, size_t size);
void fixture_assert_holds(const char *name, const void *bytes, size_t size);
/* Bytes that depend on the seed alone. */
const uint8_t *fixture_bytes(size_t size, uint32_t seed);

/* ---- The test server only ---- */

/* Replaces the server with one that has these command-line options. */
#define FIXTURE_SERVE(...) fixture_serve((const char *[]){__VA_ARGS__, NULL})
void fixture_serve(const char *const *options);
/* The URL of any path on any of its addresses. */
const char *fixture_url_at(const char *host, const char *path, const char *options);
/* "nfsport", "mountport" or "rpcbindport". */
unsigned fixture_port(const char *key);

void fixture_fault(const char *rule);
/* Sends a command, such as "clear" or "now restart", and returns the answer. */
const char *fixture_command(const char *line);
/* How many calls a rule has picked; rules count from 0, since the last "clear". */
size_t fixture_hits(size_t rule);

/* A line of the log. */
struct fixture_call {
	uint64_t time, connection, port, xid, version, flavor, uid, gid, file, offset, count;
	const char *address, *source, *program, *proc, *groups, *name, *how, *status, *faults;
};

/* The calls so far of a procedure or program, or with NULL all. `calls` may be NULL. */
size_t fixture_calls(const char *name, const struct fixture_call **calls);
void fixture_wait_for(const char *name, size_t count);
void fixture_forget_calls(void);

#endif
