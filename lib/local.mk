lib_LTLIBRARIES = libnfsclient.la
libnfsclient_la_SOURCES = lib/base/version.c
