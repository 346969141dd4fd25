dist_man_MANS += man/nfscp.1
