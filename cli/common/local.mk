# What all the tools share.
CLI_LIBS = cli/common/libcommon.la lib/base/libbase.la libnfsclient.la
noinst_LTLIBRARIES += cli/common/libcommon.la
cli_common_libcommon_la_SOURCES = \
	cli/common/acl_text.c cli/common/acl_text.h \
	cli/common/ahead.c cli/common/ahead.h \
	cli/common/anchor.c cli/common/anchor.h \
	cli/common/attrs.c cli/common/attrs.h \
	cli/common/data_map.c cli/common/data_map.h \
	cli/common/failure.h \
	cli/common/flags.c cli/common/flags.h \
	cli/common/foreign.c cli/common/foreign.h \
	cli/common/found.c cli/common/found.h \
	cli/common/futile.c cli/common/futile.h \
	cli/common/ids.c cli/common/ids.h \
	cli/common/item.c cli/common/item.h \
	cli/common/jobs.c cli/common/jobs.h \
	cli/common/json.c cli/common/json.h \
	cli/common/list.c cli/common/list.h \
	cli/common/memory.c cli/common/memory.h \
	cli/common/mode.c cli/common/mode.h \
	cli/common/ordered.c cli/common/ordered.h \
	cli/common/output.c cli/common/output.h \
	cli/common/partial_name.c cli/common/partial_name.h \
	cli/common/path.c cli/common/path.h \
	cli/common/remote.c cli/common/remote.h \
	cli/common/report.c cli/common/report.h \
	cli/common/rules.c cli/common/rules.h \
	cli/common/servers.c cli/common/servers.h \
	cli/common/sizes.c cli/common/sizes.h \
	cli/common/status_line.c cli/common/status_line.h \
	cli/common/terminal.c cli/common/terminal.h \
	cli/common/times.c cli/common/times.h \
	cli/common/tool.c cli/common/tool.h \
	cli/common/values.c cli/common/values.h \
	cli/common/when.c cli/common/when.h
