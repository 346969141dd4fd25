EXTRA_DIST += docs/architecture.md docs/performance.md docs/performance.svg docs/recipes.md \
	docs/reliability.md docs/security.md
