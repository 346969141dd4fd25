#include "unit.h"

#include "config/location.h"

#include <stdlib.h>
#include <string.h>

static const struct spelling {
	const char *text, *host, *path, *url;
} spellings[] = {
	{"nfs://filer/export/a", "filer", "/export/a", "nfs://filer/export/a"},
	{"NFS://Filer.example/a", "Filer.example", "/a", "nfs://Filer.example/a"},
	{"nfs://filer", "filer", "", "nfs://filer"},
	{"nfs://filer/", "filer", "/", "nfs://filer/"},
	{"nfs://filer:/a", "filer", "/a", "nfs://filer/a"},
	{"nfs://10.0.0.1:2050/a", "10.0.0.1", "/a", "nfs://10.0.0.1:2050/a"},
	{"nfs://[::1]:2050/a", "::1", "/a", "nfs://[::1]:2050/a"},
	{"nfs://[fe80::1%25eth0]/a", "fe80::1%eth0", "/a", "nfs://[fe80::1%25eth0]/a"},
	{"nfs://[fe80::1%eth0]/a", "fe80::1%eth0", "/a", "nfs://[fe80::1%25eth0]/a"},
	{"nfs://ada@LAB@filer/a@b", "filer", "/a@b", "nfs://ada%40LAB@filer/a@b"},
	{"nfs://filer//a/./b/../", "filer", "//a/./b/../", "nfs://filer//a/./b/../"},
	{"nfs://filer/a b/\u00e9", "filer", "/a b/\u00e9", "nfs://filer/a%20b/%C3%A9"},
	{"nfs://filer/a%20b%3f%Ff", "filer", "/a b?\xff", "nfs://filer/a%20b%3F%FF"},
	{"nfs://filer/c#1+2", "filer", "/c#1+2", "nfs://filer/c%231+2"},
	{"nfs://filer/5%/%zz%4", "filer", "/5%/%zz%4", "nfs://filer/5%25/%25zz%254"},
	{"nfs://filer/%2520", "filer", "/%20", "nfs://filer/%2520"},
	{"nfs://filer/a?uid=0&readonly", "filer", "/a", "nfs://filer/a?uid=0&readonly"},
	{"nfs://filer?uid=0", "filer", "", "nfs://filer?uid=0"},
	{"filer:/export/a", "filer", "/export/a", "nfs://filer/export/a"},
	{"filer:/a%20*?b=c", "filer", "/a%20*?b=c", "nfs://filer/a%2520%2A%3Fb=c"},
	{"[::1]:/a", "::1", "/a", "nfs://[::1]/a"},
};

static nfsc_location *parse(const char *text)
{
	nfsc_error error;
	nfsc_location *location = nfsc_location_parse(text, &error);

	EXPECT(location, "%s: %s", text, error.message);
	return location;
}

static void assert_means(const char *text, const struct spelling *spelling)
{
	nfsc_location *location = parse(text);
	char *url = nfsc_location_url(location, NULL, NULL);

	ck_assert(nfsc_is_location(text));
	ck_assert_str_eq(nfsc_location_host(location), spelling->host);
	ck_assert_str_eq(nfsc_location_path(location), spelling->path);
	ck_assert_ptr_null(nfsc_location_pattern(location));
	ck_assert_str_eq(url, spelling->url);
	free(url);
	nfsc_location_free(location);
}

START_TEST(every_spelling_is_read_and_printed)
{
	for (size_t i = 0; i < COUNT_OF(spellings); i++) {
		assert_means(spellings[i].text, &spellings[i]);
		assert_means(spellings[i].url, &spellings[i]);
	}
}

START_TEST(the_user_the_port_and_the_query_are_decoded)
{
	nfsc_location *location = parse("nfs://ada%2Fadmin@filer:2050/a?export=/a%26b,c&&UID=7&");
	const nfsc_options *options = nfsc_location_options(location);

	ck_assert_str_eq(location->user, "ada/admin");
	ck_assert_pstr_eq(nfsc_options_get(options, "nfsport"), "2050");
	ck_assert_pstr_eq(nfsc_options_get(options, "export"), "/a&b,c");
	ck_assert_pstr_eq(nfsc_options_get(options, "uid"), "7");
	nfsc_location_free(location);
}

START_TEST(only_raw_wildcards_make_a_pattern)
{
	static const char *const cases[][2] = {
		{"nfs://filer/*.[ch]", "/*.[ch]"}, {"nfs://filer/%2A%5Ba%5D", NULL},
		{"nfs://filer/a[b", NULL},         {"nfs://filer/%2A%3F\\*%20", "/\\*\\?\\\\* "},
		{"nfs://[::1]/a?export=/*", NULL},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		nfsc_location *location = parse(cases[i][0]);

		ck_assert_pstr_eq(nfsc_location_pattern(location), cases[i][1]);
		nfsc_location_free(location);
	}
}

START_TEST(a_bad_location_names_its_fault)
{
	static const char *const cases[][2] = {
		{"", "nfs://HOST/PATH"},
		{"/local/path", "nfs://HOST/PATH"},
		{"filer:export", "HOST:/PATH"},
		{"smb://filer/a", "smb://"},
		{"nfs:///a", "host is missing"},
		{"nfs://:2049/a", "host is missing"},
		{"nfs://a b/c", "'a b'"},
		{"nfs://[::1/a", "[::1"},
		{"nfs://fe80::1/a", "brackets"},
		{"nfs://filer:0/a", "port"},
		{"nfs://filer:65536/a", "65536"},
		{"nfs://filer:export/a", "port"},
		{"nfs://filer/a%00b", "NUL"},
		{"nfs://filer/a?export=%00", "NUL"},
		{"nfs://filer/what?", "%3F"},
		{"nfs://filer/a?.txt", "%3F"},
		{"nfs://filer/a?udi=0", "udi"},
		{"nfs://filer/a?uid=root", "uid=root"},
		{"nfs://filer/a?version=4.0", "4.1 or 4.2"},
	};
	static char endless[MIB] = "nfs://filer/";
	nfsc_error error;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		ck_assert_msg(!nfsc_location_parse(cases[i][0], &error), "%s", cases[i][0]);
		assert_usage_error(&error, cases[i][1]);
	}
	memset(endless + strlen(endless), 'a', sizeof endless - 1 - strlen(endless));
	ck_assert_ptr_null(nfsc_location_parse(endless, &error));
	assert_usage_error(&error, "limit");
}

START_TEST(a_local_path_is_no_location)
{
	static const char *const paths[] = {"",       "-",     "file",    "a:b",
	                                    "./a:/b", "/a:/b", "a/b://c", ":/a"};

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		ck_assert_msg(!nfsc_is_location(paths[i]), "%s", paths[i]);
	ck_assert(nfsc_is_location("smb://filer/a"));
}

START_TEST(a_printed_url_keeps_any_name_and_the_options)
{
	nfsc_location *base = parse("nfs://filer:2050/*?export=/a b%25");
	uint64_t seed = 1;

	for (size_t round = 0; round < 1000; round++) {
		char path[12] = "/", *url;
		nfsc_location *copy;

		for (size_t i = 1; i + 1 < sizeof path; i++)
			path[i] = (char)(round % 2 ? 1 + (int)random_below(&seed, 255)
			                           : "%20*[]?&#\\"[random_below(&seed, 10)]);
		url = nfsc_location_url(base, path, NULL);
		copy = parse(url);
		EXPECT(strcmp(copy->path, path) == 0 && !copy->pattern, "%s", url);
		EXPECT(strcmp(nfsc_options_get(copy->options, "export"), "/a b%") == 0, "%s", url);
		EXPECT(strcmp(nfsc_options_get(copy->options, "port"), "2050") == 0, "%s", url);
		nfsc_location_free(copy);
		free(url);
	}
	nfsc_location_free(base);
}

void add_location_tests(Suite *suite)
{
	UNIT_ADD(suite, every_spelling_is_read_and_printed,
	         the_user_the_port_and_the_query_are_decoded, only_raw_wildcards_make_a_pattern,
	         a_bad_location_names_its_fault, a_local_path_is_no_location,
	         a_printed_url_keeps_any_name_and_the_options);
}
