/* Short ways to call the library and judge what it says. Pass &why as every call's error. */
#ifndef TESTS_API_H
#define TESTS_API_H

#include "fixture.h"

#include <errno.h>
#include <nfsclient.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)
/* For calls that are meant to time out; a loaded machine may hold up the others nearly so long. */
#define BRIEF "timeout=1"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

extern _Thread_local nfsc_error why;

/* The call gives this number; for one that returns a pointer, 0 stands for any but NULL. */
#define GIVES(call, expected)                                                                      \
	api_expect((why.code = 0, API_RESULT(call)), (int64_t)(expected), #call, __LINE__)
#define OK(call) GIVES(call, 0)
#define FAILS(call, code) GIVES(call, -(code))
#define MISUSE(call) (FAILS(call, EINVAL), api_expect_usage(__LINE__))
/* The pointer that the call returns, which is not NULL. */
#define MUST(call) api_must(call, #call, __LINE__)
/* The call returns this text, which is then freed. */
#define GIVES_TEXT(call, expected) api_expect_text(MUST(call), expected, __LINE__)
#define HOLDS(text, part) ck_assert_msg(strstr(text, part), "'%s' lacks '%s'", text, part)

#define API_RESULT(call)                                                                           \
	_Generic((call), int : api_number, int64_t : api_number, default : api_pointer)(call)
int64_t api_number(int64_t result);
int64_t api_pointer(const void *result);
void api_expect(int64_t result, int64_t expected, const char *call, int line);
void api_expect_usage(int line);
void *api_must(void *result, const char *call, int line);
void api_expect_text(char *text, const char *expected, int line);

/* Clients that are freed when the test ends. `options` is as in a URL, or for a view a list. */
nfsc *client_of(const char *url);
nfsc *client_with(const char *options);
nfsc *view_with(nfsc *client, const char *options);

nfsc_file *open_file(nfsc *client, const char *path, uint32_t flags);
nfsc_file *create_file(nfsc *client, const char *path, uint32_t flags);
/* Makes each of "directory/ file link>target", with its own name in each file. */
void make_tree(nfsc *client, const char *items);
nfsc_attrs attrs_of(nfsc *client, const char *path);
void set_mode(nfsc *client, const char *path, uint32_t mode);
nfsc_handle handle_of(nfsc *client, const char *path);
/* The path on the server of a name in the test's directory, until the next call. */
const char *remote_path(const char *name);
void assert_reads(nfsc_file *file, const void *bytes, size_t size, uint64_t offset);
/* The test server's latest call of a procedure or program, of which there must be one. */
const struct fixture_call *last_call(const char *name);
/* A number from the environment. */
unsigned setting(const char *name, unsigned otherwise);

/* How many of these the process has. */
size_t thread_count(void);
size_t descriptor_count(void);
/* A thread that has been joined is listed for a moment longer. */
void assert_thread_count(size_t expected);

#endif
