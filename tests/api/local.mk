API_ON_ANY_SERVER = tests/api/test_acls \
	tests/api/test_files tests/api/test_load tests/api/test_model \
	tests/api/test_paths tests/api/test_procedures tests/api/test_walks
API_ON_TEST_SERVER = tests/api/test_nodes \
	tests/api/test_addresses tests/api/test_clients tests/api/test_lifetime \
	tests/api/test_loop tests/api/test_misuse tests/api/test_reading tests/api/test_reports \
	tests/api/test_odd_servers tests/api/test_sharing tests/api/test_writing
API_PY_TESTS = tests/api/test_examples.py tests/api/test_interface.py

if HAVE_CHECK
check_LTLIBRARIES += tests/api/libapi.la
check_PROGRAMS += $(API_ON_ANY_SERVER) $(API_ON_TEST_SERVER)
TESTS += $(API_ON_ANY_SERVER) $(API_ON_TEST_SERVER)
INTEROP_TESTS += $(API_ON_ANY_SERVER)
endif
TESTS += $(API_PY_TESTS)
EXTRA_DIST += $(API_PY_TESTS)

tests_api_libapi_la_SOURCES = tests/api/api.c tests/api/api.h
tests_api_libapi_la_CPPFLAGS = $(FIXTURE_CPPFLAGS)
API_LIBS = tests/api/libapi.la $(FIXTURE_LIBS)

tests_api_test_acls_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_acls_LDADD = $(API_LIBS)
tests_api_test_addresses_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_addresses_LDADD = $(API_LIBS)
tests_api_test_clients_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_clients_LDADD = $(API_LIBS)
tests_api_test_files_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_files_LDADD = $(API_LIBS)
tests_api_test_lifetime_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_lifetime_LDADD = $(API_LIBS)
tests_api_test_load_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_load_LDADD = $(API_LIBS)
tests_api_test_loop_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_loop_LDADD = $(API_LIBS)
tests_api_test_misuse_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_misuse_LDADD = $(API_LIBS)
tests_api_test_model_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_model_LDADD = $(API_LIBS)
tests_api_test_nodes_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_nodes_LDADD = $(API_LIBS)
tests_api_test_odd_servers_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_odd_servers_LDADD = $(API_LIBS)
tests_api_test_paths_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_paths_LDADD = $(API_LIBS)
tests_api_test_procedures_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_procedures_LDADD = $(API_LIBS)
tests_api_test_reading_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_reading_LDADD = $(API_LIBS)
tests_api_test_reports_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_reports_LDADD = $(API_LIBS)
tests_api_test_sharing_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_sharing_LDADD = $(API_LIBS)
tests_api_test_walks_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_walks_LDADD = $(API_LIBS)
tests_api_test_writing_CPPFLAGS = $(FIXTURE_CPPFLAGS)
tests_api_test_writing_LDADD = $(API_LIBS)
