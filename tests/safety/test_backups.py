"""--link-dest changes no earlier copy, and --backup-dir loses nothing."""
import os

from acls import set_acl
from harness import archive, snapshot
from permissions import GUEST, permissions
from routes import ALL, MIRROR, TO_SERVER, RouteCase, each


class LinkDest(RouteCase):
    def earlier(self, *names: str, into: str = "earlier") -> tuple[str, str]:
        for name in names:
            self.source.put(f"t/{name}", name.encode())
        self.tool("nfscp", "-aT", "--mkpath", self.source.at("t"), self.dest.at(into))
        return "--link-dest", self.dest.at(into)

    @each(ALL)
    def test_only_what_is_wholly_unchanged_is_linked(self):
        flags = self.earlier("d/same", "mode", "acl", "time")
        (self.source / "t/mode").chmod(0o600)
        set_acl(self.source / "t/acl", f"u::rw-,g::r--,o::r--,u:{GUEST}:---,m::r--")
        self.source.set_time("t/time")
        self.assertEqual(self.foretold("-a", *flags),
                         ["create .", "create acl", "create d", "create mode", "create time", "link d/same"])
        self.assertTrue((self.dest / "t/d/same").samefile(self.dest / "earlier/d/same"))
        self.assertEqual(permissions(self.dest / "t"), permissions(self.source / "t"))

    @each(ALL)
    def test_a_later_change_of_mode_does_not_reach_the_earlier_copy(self):
        flags = self.earlier("file")
        self.copy(*MIRROR, *flags)
        (self.source / "t/file").chmod(0o600)
        self.copy(*MIRROR, *flags)
        self.assertEqual((self.dest.mode("t/file"), self.dest.mode("earlier/file")), (0o600, 0o644))

    @each(ALL, [("--sync", "--content"), ("--verify",)])
    def test_bytes_are_compared_on_request(self, more):
        flags = self.earlier("file")
        self.dest.put("earlier/file", b"rot!")
        self.dest.set_time("earlier/file", self.source.time("t/file"))
        self.copy("-a", *more, *flags)
        self.assertEqual(snapshot(self.dest / "t"), {"file": b"file"})

    @each(TO_SERVER, ["MLINK", "XDEV", "NOTSUPP"])
    def test_where_linking_fails_it_copies(self, status):
        flags = self.earlier("a", "b")
        self.dest.fault(f"LINK status={status}")
        self.assertEqual(self.copy("-a", *flags).count("copied instead"), 1)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))

    @each(ALL)
    def test_no_symlink_in_it_is_followed(self):
        flags = self.earlier("d/file")
        (self.dest / "earlier/d").rename(self.dest / "outside")
        (self.dest / "earlier/d").symlink_to("../outside")
        self.assertEqual(self.actions("-a", *flags)["d/file"], "create")

    @each(ALL)
    def test_in_dest_it_is_not_deleted(self):
        flags = self.earlier("file", into="t/old/earlier")
        self.assertEqual(self.foretold(*MIRROR, *flags), ["link file"])

    @each(ALL)
    def test_a_missing_one_gets_a_note(self):
        self.source.put("t/file")
        self.assertIn("does not exist", self.copy("-a", "--link-dest", self.dest.at("none")))
        self.assertEqual(set(snapshot(self.dest.root)), {"t", "t/file"})

    @each(ALL, ["--link-dest", "--backup-dir"])
    def test_it_must_not_hold_dest_or_be_elsewhere(self, flag):
        self.source.put("t/file", b"new")
        self.dest.put("t/file", b"old")
        for name in "t", "":
            self.assertIn("holds", self.copy("-a", flag, self.dest.at(name), status=1))
        self.assertIn("as DEST is", self.copy("-a", flag, self.source.at("x"), status=2))
        self.assertIn("--inplace", self.copy("-a", "--inplace", flag, self.dest.at("x"), status=2))
        self.assertEqual(snapshot(self.dest.root), {"t": False, "t/file": b"old"})


class BackupDir(RouteCase):
    def backup(self, name: str = "old") -> tuple[str, ...]:
        return *MIRROR, "--backup-dir", self.dest.at(name)

    @each(ALL, ["--delete", "--delete-before"])
    def test_all_that_is_replaced_or_deleted(self, flag):
        for name in "d/changed", "was-file/x", "was-directory", "was-link", "new":
            self.source.put(f"t/{name}", b"newer")
        for name in "d/changed", "was-file", "was-directory/y", "gone/z":
            self.dest.put(f"t/{name}", name.encode())
        (self.dest / "t/was-link").symlink_to("nowhere")
        (self.dest / "t/empty").mkdir()
        before = snapshot(self.dest / "t")
        self.assertEqual([line[7:] for line in self.foretold(flag, *self.backup("a/old")) if line.startswith("backup")],
                         ["d/changed", "gone/z", "was-directory/y", "was-file", "was-link"])
        self.assertEqual(snapshot(self.dest / "a/old"), before)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))

    @each(ALL)
    def test_in_dest_it_is_neither_deleted_nor_backed_up(self):
        for content in b"1", b"22", b"333":
            self.source.put("t/file", content)
            self.copy(*self.backup("t/kept/old"))
        expected = {"file": b"333", "kept": False, "kept/old": False, "kept/old/file": b"22"}
        self.assertEqual(snapshot(self.dest / "t"), expected)
        self.assertEqual(self.dest.time("t"), self.source.time("t"))
        self.source.put("t/kept/old/file", b"from the source")
        self.assertIn("--backup-dir", self.copy(*self.backup("t/kept/old"), status=1))
        self.assertEqual(snapshot(self.dest / "t"), expected)

    @each(ALL)
    def test_older_backups(self):
        self.source.put("t/stays")
        for name in "same", "file", "directory/x":
            self.dest.put(f"t/{name}", b"new")
        for name in "same", "file/y", "directory", "directory.~1~":
            self.dest.put(f"old/{name}", b"old")
        self.copy(*self.backup())
        self.assertEqual(snapshot(self.dest / "old"), {
            "same": b"new", "file": b"new", "file.~1~": False, "file.~1~/y": b"old", "directory": False,
            "directory/x": b"new", "directory.~1~": b"old", "directory.~2~": b"old"})

    @each(TO_SERVER, ["XDEV", "NOTSUPP"])
    def test_where_linking_fails_it_copies(self, status):
        self.source.put("t/file", b"newer")
        self.dest.put("t/file", 100_000, mode=0o640)
        set_acl(self.dest / "t/file", f"u::rw-,g::---,o::---,u:{GUEST}:r--,m::r--")
        (self.dest / "t/link").symlink_to("nowhere")
        os.mkfifo(self.dest / "t/pipe")
        before = archive(self.dest / "t"), permissions(self.dest / "t")["file"]
        self.dest.fault(f"LINK status={status}")
        self.copy(*self.backup())
        self.assertEqual(archive(self.dest / "old") | {".": ()}, before[0] | {".": ()})
        self.assertEqual(permissions(self.dest / "old")["file"], before[1])

    @each(TO_SERVER)
    def test_without_its_backup_an_entry_stays(self):
        self.source.put("t/other")
        self.dest.put("t/gone", b"old")
        self.copy("-a")
        self.dest.fault("LINK status=XDEV", "WRITE status=NOSPC")
        self.assertIn("backup", self.copy(*self.backup(), status=8))
        (self.source / "t/gone").symlink_to("nowhere")
        self.assertIn("backup", self.copy(*self.backup(), status=8))
        self.assertEqual(snapshot(self.dest.root), {"t": False, "t/other": b"x", "t/gone": b"old", "old": False})

    @each(TO_SERVER)
    def test_the_final_name_is_never_free(self):
        self.source.put("t/file", b"newer")
        self.dest.put("t/file", b"old")
        self.dest.fault(f"nfs run=test -f t/file || touch {self.work}/was-free")
        self.copy(*self.backup())
        self.assertEqual((self.dest / "old/file").read_bytes(), b"old")
        self.assertFalse((self.work / "was-free").exists())

    @each(ALL)
    def test_a_closed_directory_has_a_closed_backup(self):
        self.source.put("t/other")
        for name in "t/new/file", "t/again/file", "old/again/earlier":
            self.dest.put(name)
        for name in "t", "t/new", "t/again":
            (self.dest / name).chmod(0o700)
        self.copy(*self.backup())
        self.assertEqual([self.dest.mode(name) for name in ("old/new", "old/again")], [0o700, 0o700])
        (self.dest / "t").chmod(0o700)
        self.copy(*self.backup("fresh"))
        self.assertEqual(self.dest.mode("fresh"), 0o700)

    def test_it_must_lie_apart_from_the_source(self):
        self.put("a/s/file", b"new")
        self.put("m/file", b"old")
        before = snapshot(self.remote)
        for source, name in ("a/s/.", "a/s/old"), ("a/s/.", "a/s"), ("a/s/.", "a"), ("a/s/file", "a/s"):
            self.assertIn("SOURCE", self.fails(1, "nfscp", "-r", "--backup-dir", self.url(name), self.url(source),
                                               self.url("m")))
        self.assertEqual(snapshot(self.remote), before)
