dist_man_MANS += man/libnfsclient.3 man/nfsc_error_set.3 man/nfsc_lookup.3 man/nfsc_loop_new.3 \
	man/nfsc_mkdir.3 man/nfsc_new.3 man/nfsc_nfs3.3 man/nfsc_open.3 man/nfsc_opendir.3 \
	man/nfsc_options_new.3
