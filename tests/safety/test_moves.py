"""--remove-source-files removes nothing of which there is no whole, stable copy."""
import os

from harness import snapshot
from routes import ALL, FROM_SERVER, THEN, TO_SERVER, RouteCase, each

MOVE = "--remove-source-files"


class Moves(RouteCase):
    @each(ALL)
    def test_all_but_directories_goes(self):
        self.source.put("t/d/file", 100_000)
        os.link(self.source / "t/d/file", self.source / "t/twin")
        (self.source / "t/link").symlink_to("d")
        before = snapshot(self.source / "t")
        self.assertEqual(self.foretold("-a", MOVE)[-3:],
                         ["remove-source d/file", "remove-source link", "remove-source twin"])
        self.assertEqual((snapshot(self.source / "t"), snapshot(self.dest / "t")), ({"d": False}, before))

    @each(ALL)
    def test_a_symlink_moves_itself(self):
        self.source.put("target")
        (self.source / "t").symlink_to("target")
        self.copy(MOVE)
        self.assertEqual((os.listdir(self.source.root), os.readlink(self.dest / "t")), (["target"], "target"))

    @each(ALL, [("--sync", set()), ("-u", {"newer"}), ("-n", {"newer", "same"})])
    def test_what_is_up_to_date_goes_and_what_was_kept_out_stays(self, case):
        for end, name, content, time in ((self.source, "same", b"a", THEN), (self.dest, "same", b"a", THEN),
                                         (self.source, "newer", b"a", THEN), (self.dest, "newer", b"b", 2 * THEN)):
            end.put(f"t/{name}", content)
            end.set_time(f"t/{name}", time)
        self.copy("-r", case[0], MOVE)
        self.assertEqual(set(snapshot(self.source / "t")), case[1])

    @each(TO_SERVER, ["echo more >>t", "printf y | dd of=t conv=notrunc status=none", "printf y >n; mv n t"])
    def test_a_source_that_changed_after_it_was_read_stays(self, change):
        self.source.put("t")
        self.dest.fault(f"RENAME run=cd {self.source.root}; {change}")
        self.assertIn("not removed", self.copy(MOVE, status=7))
        self.assertNotEqual((self.source / "t").read_bytes(), b"x")

    @each(["across"])
    def test_also_if_its_times_do_not_show_it(self):
        self.source.put("t")
        self.source.fault("nfs step=2000000000")
        self.dest.fault(f"RENAME run=cd {self.source.root}; printf y >t")
        self.copy(MOVE, status=7)
        self.assertEqual((self.source / "t").read_bytes(), b"y")

    @each(TO_SERVER, ["WRITE status=IO", "RENAME status=IO", "SETATTR refuse-mode"])
    def test_after_a_failure_it_stays(self, rule):
        self.source.put("t")
        self.dest.fault(rule)
        self.copy("-p", MOVE, status=(1, 4))
        self.assertEqual(snapshot(self.source.root), {"t": b"x"})

    @each(FROM_SERVER)
    def test_copies_in_a_directory_that_is_discarded_do_not_count(self):
        for name in "t/x/good", "t/x/bad", "t/other":
            self.source.put(name)
        self.dest.put("t/x")
        self.source.fault("READ name=bad status=IO")
        self.copy("-r", MOVE, status=1)
        self.assertEqual(set(snapshot(self.source / "t")), {"x", "x/good", "x/bad"})

    @each(ALL)
    def test_of_two_sources_for_one_path_the_overwritten_stays(self):
        self.source.put("a/file", b"a")
        self.source.put("b/file", b"b")
        self.tool("nfscp", "-r", MOVE, self.source.at("a/."), self.source.at("b/."), self.dest.at(), status=7)
        self.assertEqual(snapshot(self.source.root), {"a": False, "a/file": b"a", "b": False})

    @each(FROM_SERVER, [(), ("--sync",), ("-u",), ("--inplace",)], ["t", "t/file"])
    def test_a_file_is_not_moved_onto_itself(self, flags, name):
        self.source.put("t/file")
        self.dest.root = self.source.root
        if self.dest.server:
            self.export(self.dest)
            self.dest.fault("nfs fileid-salt=1000")
        self.copy("-r", MOVE, *flags, name=name, status=1)
        self.assertEqual(snapshot(self.source.root), {"t": False, "t/file": b"x"})

    @each(["down"], ["--delete", "-L", "--no-fsync"])
    def test_flags_with_which_it_could_lose_a_file(self, flag):
        self.assertIn(flag, self.copy("-r", MOVE, flag, status=2))
