EXTRA_DIST += tests/server/README.md
