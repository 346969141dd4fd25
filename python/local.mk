# pip builds the package, by python/setup.py. This builds it on the library here, for the tests.
PYTHON_PACKAGE = $(addprefix python/nfsclient/,__init__.py _client.py _connection.py _entries.py \
	_file.py _library.py _local.py _native.pyi \
	_transfer.py _unfinished.py _waiting.py filesystem.py py.typed)
EXTRA_DIST += $(PYTHON_PACKAGE) python/pyproject.toml python/setup.py

# Puts the glue before the compiler's warnings.
check_LTLIBRARIES += python/libglue.la
python_libglue_la_SOURCES = python/glue.c python/glue.h

# Debian's, which finds Debian's packages whatever else is on the PATH.
PYTHON = /usr/bin/python3

WITH_PACKAGE = PYTHON=$(PYTHON) PYTHONPATH='$(abs_builddir)/python/site'

python/site/built: $(PYTHON_PACKAGE) python/setup.py python/glue.c python/glue.h \
		include/nfsclient.h libnfsclient.la
	$(AM_V_GEN)rm -rf $(@D) && $(MKDIR_P) $(@D) && cd $(srcdir)/python && \
	NFSCLIENT_LIBRARY='$(abs_builddir)/.libs' LDFLAGS='-Wl,-rpath,$(abs_builddir)/.libs' CFLAGS=-O1 \
	$(PYTHON) -W ignore setup.py --quiet egg_info --egg-base '$(abs_builddir)/$(@D)' \
		build --build-base '$(abs_builddir)/python/build' --build-lib '$(abs_builddir)/$(@D)' >/dev/null
	$(AM_V_at)touch $@

clean-local: clean-python
.PHONY: clean-python
clean-python:
	rm -rf python/build python/site
