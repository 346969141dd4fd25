include man/copy.mk
include man/api.mk
