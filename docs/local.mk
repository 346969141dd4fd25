EXTRA_DIST += CONTRIBUTING.md docs/architecture.md docs/installing.md docs/libnfs.md \
	docs/performance.md docs/performance.svg docs/python.md docs/recipes.md docs/reliability.md \
	docs/security.md docs/troubleshooting.md
