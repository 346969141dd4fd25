"""Which entries nfscp takes, and failures that it has no need of."""
import fcntl
import os
import signal

from harness import snapshot
from routes import ALL, FROM_SERVER, MIRROR, TO_SERVER, RouteCase, each


class SpecialNames(RouteCase):
    @each(ALL)
    def test_only_our_own_pattern_is_a_partial_file(self):
        names = ".nfscp-", ".nfscp-notes", ".nfscp-0123.part", ".nfscp-0123456789abcdef.part.bak", ".nfscp-rc/file"
        for name in names:
            self.source.put(f"t/{name}")
        self.dest.put("t/.nfscp-stale")
        self.copy(*MIRROR)
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))
        (self.dest / "t/.nfscp-notes").unlink()
        self.assertIn(".nfscp-notes", self.differences())

    @each(ALL)
    def test_a_real_partial_file_is_left_out(self):
        self.source.put("t/.nfscp-0123456789abcdef.part")
        self.copy("-r")
        self.assertEqual(snapshot(self.dest / "t"), {})

    def plant_snapshots(self) -> None:
        for name in "file", ".snapshot/hourly/file", "d/.zfs/snapshot/file", "e/.snapshot":
            self.source.put(f"t/{name}")

    @each(["up"])
    def test_an_ordinary_local_directory_of_that_name_is_copied(self):
        self.plant_snapshots()
        self.assertEqual(self.records(*MIRROR)[-1]["skipped"], 0)
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))

    @each(FROM_SERVER)
    def test_snapshots_left_out_are_named_and_counted(self):
        self.plant_snapshots()
        *entries, summary = self.records(*MIRROR)
        self.assertCountEqual([entry["path"] for entry in entries if entry["action"] == "skip"],
                              [".snapshot", "d/.zfs"])
        self.assertEqual(summary["skipped"], 2)
        self.assertEqual(set(snapshot(self.dest / "t")), {"file", "d", "e", "e/.snapshot"})
        self.assertIn("2 skipped", self.copy(*MIRROR, "--progress"))

    @each(FROM_SERVER)
    def test_the_flag_enters_them(self):
        self.plant_snapshots()
        self.copy(*MIRROR, "--snapshots")
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))

    @each(TO_SERVER)
    def test_delete_spares_a_servers_snapshots(self):
        self.source.put("t/file")
        self.dest.put("t/.snapshot/hourly/file")
        self.copy(*MIRROR)
        self.assertTrue((self.dest / "t/.snapshot/hourly/file").exists())

    @each(["down"])
    def test_and_the_local_copy_of_those_that_were_left_out(self):
        self.plant_snapshots()
        self.copy(*MIRROR, "--snapshots")
        self.copy(*MIRROR)
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))


class Operands(RouteCase):
    def test_a_location_without_its_slash_is_a_usage_error(self):
        self.put_local("file")
        for dest in "filer:backup", "filer:backup/file", "filer:", "me@filer:backup":
            with self.subTest(dest):
                self.assertIn("./", self.fails(2, "nfscp", "file", dest))
        self.assertEqual(os.listdir(self.local), ["file"])

    def test_a_local_path_with_a_colon_works(self):
        self.put("file", b"x")
        (self.local / "filer:backup").mkdir()
        for dest in "filer:backup", "filer:backup/other", "./filer:new":
            self.tool("nfscp", self.url("file"), dest)
        self.assertEqual(set(snapshot(self.local)),
                         {"filer:backup", "filer:backup/file", "filer:backup/other", "filer:new"})

    @each(ALL)
    def test_a_listed_path_that_ends_with_a_space_gets_a_hint(self):
        self.source.put("t/file")
        self.assertIn("space", self.copy("--files-from=-", stdin=b"file \n", status=3))

    @each(["up", "down"])
    def test_a_local_file_under_a_lease(self):
        self.source.put("t", b"new")
        self.dest.put("t", b"older")
        with open((self.dest if self.source.server else self.source) / "t", "r+b") as held:
            usual = signal.signal(signal.SIGIO, lambda *_: fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_UNLCK))
            self.addCleanup(signal.signal, signal.SIGIO, usual)
            fcntl.fcntl(held, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            self.copy("--inplace")
        self.assertEqual(snapshot(self.dest.root), {"t": b"new"})
