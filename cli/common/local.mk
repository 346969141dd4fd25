# What the tools share. Link with $(CLI_LIBS).
CLI_LIBS = cli/common/libcommon.la libnfsclient.la
noinst_LTLIBRARIES += cli/common/libcommon.la
cli_common_libcommon_la_SOURCES = \
	cli/common/ahead.c cli/common/ahead.h \
	cli/common/flags.c cli/common/flags.h \
	cli/common/item.c cli/common/item.h \
	cli/common/jobs.c cli/common/jobs.h \
	cli/common/json.c cli/common/json.h \
	cli/common/list.c cli/common/list.h \
	cli/common/memory.c cli/common/memory.h \
	cli/common/output.c cli/common/output.h \
	cli/common/path.c cli/common/path.h \
	cli/common/remote.c cli/common/remote.h \
	cli/common/report.c cli/common/report.h \
	cli/common/servers.c cli/common/servers.h \
	cli/common/tool.c cli/common/tool.h \
	cli/common/values.c cli/common/values.h \
	cli/common/walk.c cli/common/walk.h \
	cli/common/when.c cli/common/when.h
