dist_man_MANS += man/nfscat.1 man/nfscp.1 man/nfsls.1 man/nfstool.1 man/nfsclient.7

EXTRA_DIST += man/nfsmount.1

API_PAGES = man/libnfsclient.3 man/nfsc_error_set.3 man/nfsc_lookup.3 man/nfsc_loop_new.3 \
	man/nfsc_mkdir.3 man/nfsc_new.3 man/nfsc_nfs3.3 man/nfsc_open.3 man/nfsc_opendir.3 \
	man/nfsc_get_acl.3 man/nfsc_get_xattr.3 man/nfsc_lock.3 man/nfsc_options_new.3
dist_man_MANS += $(API_PAGES)

# Each function's name leads to its page.
EACH_MAN_LINK = cd '$(DESTDIR)$(man3dir)' && for page in $(notdir $(API_PAGES)); do \
	for link in $$(sed -n 's/^\.Nm \([a-z0-9_]*\).*/\1.3/p' '$(abs_srcdir)'/man/$$page); do \
	test $$link = $$page || $(1) || exit; done; done

install-data-hook:
	$(call EACH_MAN_LINK,ln -sf $$page $$link)

uninstall-hook:
	$(call EACH_MAN_LINK,rm -f $$link)
