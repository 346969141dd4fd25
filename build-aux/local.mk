EXTRA_DIST += .ci/run .clang-format .clang-tidy build-aux/debian build-aux/make-debs

TARBALL = $(distdir).tar.gz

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
