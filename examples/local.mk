# tests/api/test_examples.py runs them.
check_PROGRAMS += examples/player examples/poll_loop examples/publish examples/read_file \
	examples/stdio_stream examples/walk_tree
examples_player_LDADD = libnfsclient.la
examples_poll_loop_LDADD = libnfsclient.la
examples_publish_LDADD = libnfsclient.la
examples_read_file_LDADD = libnfsclient.la
examples_stdio_stream_LDADD = libnfsclient.la
examples_walk_tree_LDADD = libnfsclient.la
EXTRA_DIST += examples/shard/with-parallel examples/shard/with-slurm
