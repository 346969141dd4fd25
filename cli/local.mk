bin_PROGRAMS += nfscat nfscp nfsls nfstool

include cli/common/local.mk
include cli/tree/local.mk
include cli/copy/local.mk
include cli/nfscat/local.mk
include cli/nfscp/local.mk
include cli/nfsls/local.mk
include cli/nfsmount/local.mk
include cli/nfstool/local.mk

if STATIC_TOOLS
nfscat_SOURCES += cli/common/static_names.c
nfscp_SOURCES += cli/common/static_names.c
nfsls_SOURCES += cli/common/static_names.c
nfstool_SOURCES += cli/common/static_names.c
endif
