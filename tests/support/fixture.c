#include "fixture_private.h"

#include <fcntl.h>
#include <ftw.h>
#include <nfsclient.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { OPEN_DIRECTORIES = 16 };

static unsigned timeout_seconds = 60;
static void **kept;
static size_t kept_count;
static char *work;            /* removed at the end */
static const char *directory; /* NULL if it is out of reach */
static const char *own_name;  /* of the directory on a real server */

void *fixture_keep(void *allocation)
{
	void **more = reallocarray(kept, kept_count + 1, sizeof *kept);
	if (!allocation || !more)
		abort();
	kept = more;
	kept[kept_count++] = allocation;
	return allocation;
}

char *fixture_format(const char *format, ...)
{
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int size = vasprintf(&text, format, arguments);
	va_end(arguments);
	return fixture_keep(size < 0 ? NULL : text);
}

char *fixture_load(const char *path, size_t *size)
{
	struct stat stat = {0};
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ck_assert_msg(fd >= 0 && fstat(fd, &stat) == 0, "cannot read %s", path);
	*size = (size_t)stat.st_size;
	char *bytes = fixture_keep(calloc(1, *size + 1));
	ck_assert_int_eq(read(fd, bytes, *size), stat.st_size);
	close(fd);
	return bytes;
}

static const char *real_url(void)
{
	return getenv("NFSC_TEST_URL");
}

const char *fixture_server(void)
{
	const char *kind = getenv("NFSC_TEST_SERVER");
	return !real_url() ? "test" : kind ? kind : "real";
}

static const char *url_below(const char *export, const char *options)
{
	int size = (int)strcspn(export, "?");
	const char *query = export + size, *joint = *query ? "&" : "?";
	return fixture_format("%.*s/%s%s%s%s", size, export, own_name, query, options ? joint : "",
	                      options ? options : "");
}

const char *fixture_url(const char *options)
{
	const char *export = real_url();
	return export ? url_below(export, options)
	              : fixture_url_at("127.0.0.1", "/export", options);
}

const char *fixture_readonly_url(void)
{
	const char *export = getenv("NFSC_TEST_READONLY_URL");
	if (!real_url())
		return fixture_url_at("127.0.0.1", "/readonly", NULL);
	ck_assert_msg(export, "NFSC_TEST_READONLY_URL is not set");
	return url_below(export, NULL);
}

const char *fixture_remote_path(void)
{
	const char *path = fixture_url(NULL) + strlen("nfs://");
	path += strcspn(path, "/");
	return fixture_keep(strndup(path, strcspn(path, "?")));
}

const char *fixture_path(const char *name)
{
	return directory ? fixture_format("%s/%s", directory, name) : NULL;
}

static nfsc *connect_to(const char *url)
{
	nfsc_error error;
	nfsc *client = nfsc_new(url, NULL, &error);
	ck_assert_msg(client, "%s", error.message);
	return client;
}

static void remote_mkdir(const char *url, const char *name, uint32_t mode)
{
	nfsc_error error;
	nfsc *client = connect_to(url);
	ck_assert_msg(nfsc_mkdir(client, NULL, name, 0, mode, &error) == 0, "%s", error.message);
	nfsc_free(client);
}

static nfsc_file *remote_open(const char *name, uint32_t flags)
{
	nfsc_error error;
	nfsc *client = connect_to(fixture_url(NULL));
	nfsc_file *file = nfsc_open(client, NULL, name, flags, 0644, &error);
	ck_assert_msg(file, "%s", error.message);
	nfsc_free(client);
	return file;
}

void fixture_mkdir(const char *name)
{
	if (directory)
		ck_assert_int_eq(mkdir(fixture_path(name), 0755), 0);
	else
		remote_mkdir(fixture_url(NULL), name, 0755);
}

void fixture_put(const char *name, const void *bytes, size_t size)
{
	if (directory) {
		int fd = creat(fixture_path(name), 0644);
		ck_assert_int_eq(write(fd, bytes, size), (ssize_t)size);
		ck_assert_int_eq(close(fd), 0);
	} else {
		nfsc_file *file = remote_open(name, NFSC_WRITE | NFSC_CREATE | NFSC_TRUNCATE);
		ck_assert_int_eq(nfsc_write(file, bytes, size, NULL), (int64_t)size);
		ck_assert_int_eq(nfsc_close(file, NULL), 0);
	}
}

static char *remote_load(const char *name, size_t *size)
{
	nfsc_file *file = remote_open(name, NFSC_READ);
	*size = (size_t)nfsc_file_attrs(file)->size;
	char *bytes = fixture_keep(malloc(*size + 1));
	ck_assert_int_eq(nfsc_read(file, bytes, *size + 1, NULL), (int64_t)*size);
	ck_assert_int_eq(nfsc_close(file, NULL), 0);
	return bytes;
}

void fixture_assert_holds(const char *name, const void *bytes, size_t size)
{
	size_t found_size;
	const char *found = directory ? fixture_load(fixture_path(name), &found_size)
	                              : remote_load(name, &found_size);
	ck_assert_uint_eq(found_size, size);
	ck_assert_msg(size == 0 || memcmp(found, bytes, size) == 0, "%s holds other bytes", name);
}

const uint8_t *fixture_bytes(size_t size, uint32_t seed)
{
	uint8_t *bytes = fixture_keep(malloc(size + 1));
	for (size_t i = 0; i < size; i++) {
		seed = seed * 1664525 + 1013904223;
		bytes[i] = (uint8_t)(seed >> 24);
	}
	return bytes;
}

static void make_work(const char *parent, mode_t mode)
{
	work = fixture_format("%s/nfsc-test.XXXXXX", parent);
	ck_assert_msg(mkdtemp(work) && chmod(work, mode) == 0, "cannot make %s", work);
}

static void set_up(void)
{
	const char *exported = getenv("NFSC_TEST_DIRECTORY"), *temporary = getenv("TMPDIR");
	umask(022);
	if (!real_url()) {
		make_work(temporary ? temporary : "/tmp", 0755);
		directory = fixture_server_start(work);
	} else if (exported) {
		make_work(exported, 0777);
		directory = work;
		own_name = work + strlen(exported) + 1;
	} else {
		uint64_t unique;
		ck_assert_int_eq(getentropy(&unique, sizeof unique), 0);
		own_name = fixture_format("nfsc-test.%llx", (unsigned long long)unique);
		remote_mkdir(real_url(), own_name, 0777);
	}
}

static int unlock(const char *path, const struct stat *stat, int type, struct FTW *where)
{
	(void)type, (void)where;
	return S_ISDIR(stat->st_mode) ? chmod(path, 0700) : 0;
}

static int erase(const char *path, const struct stat *stat, int type, struct FTW *where)
{
	(void)stat, (void)type, (void)where;
	return remove(path);
}

static void tear_down(void)
{
	fixture_server_stop();
	if (work && nftw(work, unlock, OPEN_DIRECTORIES, FTW_PHYS) == 0)
		nftw(work, erase, OPEN_DIRECTORIES, FTW_PHYS | FTW_DEPTH);
	while (kept_count)
		free(kept[--kept_count]);
	free(kept);
	kept = NULL;
	own_name = directory = work = NULL;
}

void fixture_allow_longer(unsigned seconds)
{
	timeout_seconds += seconds;
}

int fixture_run(const TTest *const *tests, bool scripted)
{
	if (scripted && real_url())
		return puts("1..0") < 0; /* TAP for "no tests" */
	Suite *suite = suite_create(scripted ? "scripted" : "any server");
	for (; *tests; tests++) {
		TCase *tcase = tcase_create((*tests)->name);
		tcase_add_checked_fixture(tcase, set_up, tear_down);
		tcase_set_timeout(tcase, timeout_seconds);
		tcase_add_test(tcase, *tests);
		suite_add_tcase(suite, tcase);
	}
	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
