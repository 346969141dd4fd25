EXTRA_DIST += .ci/run .clang-format .clang-tidy build-aux/debian build-aux/make-debs

TARBALL = $(distdir).tar.gz

# For build-aux/lint: flags with which any C file compiles, from the top of the source.
.PHONY: lint-flags
lint-flags: $(BUILT_SOURCES)
	@echo -include config.h -Iinclude -Ilib -Itests/api -Itests/server -Itests/support $(AM_CFLAGS) \
		$(TIRPC_SYSTEM_CFLAGS) $(OPENSSL_CFLAGS) $(GSS_CFLAGS) $(CHECK_CFLAGS) $(FUSE_FLAGS) \
		'-DTEST_SERVER=""' '-DNFSMOUNT=""'

# Debian packages of the tarball, in the directory "debs".
.PHONY: deb
deb: dist
	$(AM_V_at)$(srcdir)/build-aux/make-debs $(TARBALL) debs

# Automake removes only files.
uninstall-hook: uninstall-own-directories
.PHONY: uninstall-own-directories
uninstall-own-directories:
	rmdir '$(DESTDIR)$(protocolincludedir)' '$(DESTDIR)$(pkgdatadir)' 2>/dev/null || true

clean-local: clean-debs
.PHONY: clean-debs
clean-debs:
	rm -rf debs
