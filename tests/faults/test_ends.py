"""Where a file ends, whatever a server says of it."""
from faulty import FaultCase
from harness import MIB, snapshot


class TheEnd(FaultCase):
    def test_attributes_give_it_where_the_flag_is_never_set(self):
        self.reads_whole("READ eof=0")
        self.reads_whole("READ eof=0 bare")

    def test_a_size_from_a_listing_is_only_a_hint(self):
        self.put("d/file", 200_000)
        for size in 0, 5, 9 * MIB:
            self.tool("nfscp", "-r", self.url("d"), size, fault=f"READDIRPLUS size={size}")
            self.assertTrue(snapshot(self.local / str(size)) == snapshot(self.remote / "d"))

    def test_what_comes_from_past_it_is_dropped(self):
        for answer in "junk", "INVAL", "IO":
            self.reads_whole(f"READ past-end={answer}", size=0)
            self.read_fails(7, f"READ past-end={answer}", "READ nth=2 run=truncate -s 200000 d/file")

    def test_a_read_of_nothing_before_it_is_an_error(self):
        self.assertIn("no bytes", self.read_fails(1, "READ from=1 empty"))

    def test_a_flag_that_comes_too_early_is_no_success(self):
        self.read_fails(7, "READ eof=1")
        for rule in "READ eof=1", "READ eof=1 bare", "READ eof=1 empty":
            self.fails((1, 7), "nfscp", self.url("d/file"), "copy", fault=rule)
            self.assertEqual(snapshot(self.local), {})
            self.fails((1, 7), "nfstool", "sum", self.url("d/file"), fault=rule)

    def test_a_read_of_more_than_was_asked_is_an_error(self):
        self.read_fails(1, "READ overlong")
