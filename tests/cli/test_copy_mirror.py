"""nfscp --sync and --delete."""
import os

from copying import DIRECTIONS, THEN, CopyCase, mode, project, write
from harness import archive, differing, snapshot


class Sync(CopyCase):
    def test_acts_only_on_what_changed(self):
        for direction in DIRECTIONS:
            source, dest, a, b = self.ends(direction)
            project(source)
            mirror = "-a", "--sync", "--delete", f"{a}/.", b
            self.copy(*mirror)
            self.server.forget_calls()
            self.assertEqual(self.actions(*mirror), {})
            self.assertEqual(self.server.calls("READ", "WRITE", "SETATTR", "CREATE", "LINK"), [])

            (source / "locked").chmod(0o755)
            write(source, {"locked/new": b"", ".dot": b"longer", "d1/e1/f 1é": b"x" * 331})
            (source / "locked").chmod(0o555)
            (source / "locked/file").chmod(0o600)
            (source / "link").unlink()
            (source / "link").symlink_to("elsewhere")
            write(dest, {"stale/x": b""})
            wanted = {"locked/new": "create", ".dot": "update", "d1/e1/f 1é": "update", "link": "update",
                      "locked/file": "metadata", "stale": "delete", "stale/x": "delete"}
            before = archive(dest)
            self.assertEqual(self.actions("--dry-run", *mirror), wanted)
            self.assertEqual(sorted(self.lines("nfscp", "-o", self.options, "--dry-run", *mirror)),
                             sorted(f"{action} {path}" for path, action in wanted.items()))
            self.assertEqual(differing(archive(dest), before), [])
            self.assertEqual(self.actions(*mirror), wanted)
            self.assertEqual(differing(archive(dest), archive(source)), [])

    def test_content(self):
        write(self.local, {"d/same": b"same", "d/other": b"new"})
        write(self.remote, {"same": b"same", "other": b"old"})
        for path in self.local / "d/other", self.remote / "other", self.local / "d/same":
            os.utime(path, ns=(THEN, THEN))
        self.assertEqual(self.actions("-rT", "--sync", "--content", "d", self.url()),
                         {"same": "metadata", "other": "update"})
        self.assertEqual(snapshot(self.remote), snapshot(self.local / "d"))
        self.assertEqual((self.remote / "same").stat().st_mtime_ns, THEN)

    def test_times_rounded_down_by_the_server_match(self):
        self.put_local("file", b"x")
        os.utime(self.local / "file", ns=(THEN, THEN))
        self.server.fault("nfs seconds delta=1000000000")
        self.assertEqual(self.actions("--sync", "file", self.url()), {"file": "create"})
        self.assertEqual(self.actions("--sync", "file", self.url()), {})
        self.server.clear()
        self.server.fault("nfs delta=1000000000")
        os.utime(self.remote / "file", ns=(THEN, THEN - 1))
        self.assertEqual(self.actions("--sync", "file", self.url()), {"file": "update"})

    def test_hard_links_are_joined_and_split(self):
        source, dest, a, b = self.ends("up")
        write(source, {"a": b"x", "c": b"x", "d": b"x"})
        write(dest, {"a": b"x", "b": b"x", "c": b"x"})
        os.link(source / "a", source / "b")
        os.link(dest / "c", dest / "d")
        for path in *source.iterdir(), *dest.iterdir():
            os.utime(path, ns=(THEN, THEN))
        self.copy("-aT", "--sync", a, b)
        self.assertEqual(archive(dest), archive(source))

    def test_read_only_directory_is_opened_and_closed_again(self):
        write(self.local, {"d/locked/new": b""})
        mirror = "-o", "uid=4242", "-rT", "--sync", "--delete", "d", self.url("m")
        (self.local / "d/locked").chmod(0o555)
        self.copy(*mirror)
        (self.local / "d/locked").chmod(0o755)
        (self.local / "d/locked/new").rename(self.local / "d/locked/newer")
        self.copy(*mirror)
        self.assertEqual(snapshot(self.remote / "m"), snapshot(self.local / "d"))
        self.assertEqual(mode(self.remote / "m/locked"), 0o555)

    def test_directory_of_another_owner_fails_only_with_p(self):
        write(self.local, {"d/file": b"x"})
        self.copy("-rT", "--sync", "d", self.url(uid=4242))
        self.assertEqual(snapshot(self.remote), {"file": b"x"})
        self.copy("-rpT", "--sync", "d", self.url(uid=4242), status=4)


class Delete(CopyCase):
    def test_what_is_spared(self):
        for direction in "down", "up":
            source, dest, a, b = self.ends(direction)
            new, old = ".nfscp-0123456789abcdef", ".nfscp-fedcba9876543210"
            spared = "x.keep", "gone/x.keep", "cache/x", ".snapshot/x", "old/.zfs/x", new, "a/b/c/deep"
            write(source, {"file": b""})
            write(dest, dict.fromkeys((*spared, "gone/x", "all/sub/x", old, "a/b/x"), b""))
            os.utime(dest / old, (1e9, 1e9))
            self.copy("-rT", "--delete", "--exclude=*.keep", "--exclude=cache/", "--max-depth=3", a, b)
            self.assertEqual({name for name, file in snapshot(dest).items() if file is not False}, {"file", *spared})
            self.assertFalse((dest / "all").exists())

    def test_nested_export_is_spared(self):
        write(self.local, {"file": b""})
        write(self.remote, {"m/gone/x": b"", "m/gone/nested/under": b"", "other/kept": b""})
        self.serve("--export", "/export", "--export", "/export/m/gone/nested,dir=other")
        self.assertEqual(self.actions("-rT", "--delete", ".", self.url("m")), {"file": "create", "gone/x": "delete"})
        write(self.local, {"gone/nested": b""})
        self.copy("-rT", "--delete", ".", self.url("m"), status=1)
        self.assertEqual(os.listdir(self.remote / "other"), ["kept"])

    def test_nested_export_that_the_source_has_is_mirrored(self):
        write(self.local, {"nested/file": b""})
        write(self.remote, {"m/nested/under": b"", "other/stale/x": b""})
        self.serve("--export", "/export", "--export", "/export/m/nested,dir=other")
        self.copy("-rT", "--delete", ".", self.url("m"))
        self.assertEqual(snapshot(self.remote / "other"), {"file": b""})

    def test_include_narrows_it(self):
        write(self.remote, {"d/other": b""})
        write(self.local, dict.fromkeys(("d/old.c", "d/mine", "gone/old.c"), b""))
        self.copy("-rT", "--delete", "--include=*.c", self.url(), ".")
        self.assertEqual(snapshot(self.local), {"d": False, "d/mine": b"", "gone": False})

    def test_max_delete_counts_files_and_directories(self):
        write(self.remote, {"was_directory": b"new"})
        write(self.local, {"a/b/x": b"", "y": b"", "was_directory/x": b""})
        before, mirror = snapshot(self.local), ("-rT", "--delete", self.url(), ".")
        self.assertIn("6 entries", self.copy("--max-delete=5", *mirror, status=1))
        self.assertEqual(snapshot(self.local), before)
        self.copy("--max-delete=6", *mirror)
        self.assertEqual(snapshot(self.local), {"was_directory": b"new"})

    def test_empty_source(self):
        write(self.remote, {".snapshot/x": b""})
        write(self.local, {"precious": b""})
        self.assertIn("--allow-empty", self.copy("-rT", "--delete", self.url(), ".", status=1))
        self.assertEqual(snapshot(self.local), {"precious": b""})
        self.copy("-rT", "--delete", "--allow-empty", self.url(), ".")
        self.assertEqual(snapshot(self.local), {})

    def test_only_status_7_lets_it_run(self):
        write(self.remote, {"file": b"x", "d/x": b""})
        write(self.local, {"stale": b"", "d/stale": b"", "file": b"old"})
        mirror = "-rT", "--delete", self.url(), "."
        for fault, status in ("READ name=file status=IO", 1), ("LIST name=d status=ACCES", 4):
            self.copy(*mirror, fault=fault, status=status)
            self.assertLessEqual({"stale", "d/stale"}, set(snapshot(self.local)))
        self.copy(*mirror, fault="LIST name=d nth=1 run=rm -r d", status=7)
        self.assertEqual(sorted(snapshot(self.local)), ["d", "file"])

    def test_overlap_is_refused_through_another_export_too(self):
        write(self.remote, {"a/b/x": b"", "a/y": b""})
        before = snapshot(self.remote)
        for source, dest in ("a/b", "a"), ("a", "a/b"), ("a", "a"), ("a", "a/new"):
            for export in "/export", "/readonly":
                self.copy("-rT", "--delete", self.url(source, export=export), self.url(dest), status=1)
            self.copy("-rT", "--delete", self.remote / source, self.remote / dest, status=1)
        self.assertEqual(snapshot(self.remote), before)

    def test_source_is_not_deleted_when_its_export_lies_in_dest(self):
        write(self.remote, {"inner/src/x": b"precious"})
        self.serve("--export", "/export", "--export", "/inner,dir=inner")
        self.copy("-rT", "--delete", self.url("src", export="/inner"), self.url(), status=1)
        self.assertEqual((self.remote / "inner/src/x").read_bytes(), b"precious")

    def test_equal_fileids_on_two_servers_are_no_overlap(self):
        self.put("x", b"x")
        directory = self.directory("second")
        os.utime(directory, ns=(THEN, THEN))
        second = self.another_server(directory, "--fault", "nfs fileid=2 seconds")
        self.copy("-rT", "--delete", self.url(), self.url(server=second), fault="nfs fileid=2")
        self.assertEqual(snapshot(directory), {"x": b"x"})
