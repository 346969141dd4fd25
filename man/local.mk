dist_man_MANS += man/nfscat.1 man/nfsls.1 man/nfstool.1 man/nfsclient.7

include man/copy.mk
include man/api.mk
