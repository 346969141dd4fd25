"""A mirror loses a name only when whatever may have become of it is safe there."""
import os
from pathlib import Path

from harness import MIB, snapshot
from routes import ALL, FROM_SERVER, MIRROR, TO_SERVER, RouteCase, each

DEEP = "t/z/1/2/3/4/5/6/late"
OPEN_ELSEWHERE = ".nfs000000000123abcd0000002a"


def dig(root: Path, depth: int) -> None:
    """Makes a chain of directories, whose path may be longer than the system allows."""
    root.mkdir(parents=True)
    fd = os.open(root, os.O_RDONLY)
    for _ in range(depth):
        os.mkdir("d", dir_fd=fd)
        fd, above = os.open("d", os.O_RDONLY, dir_fd=fd), fd
        os.close(above)
    os.close(fd)


class ChangingSource(RouteCase):
    def keep_changing(self, name: str) -> None:
        self.source.put(name, MIB)
        calls = f"READ name={Path(name).name}" if self.source.server else "CREATE,WRITE"
        self.watcher.fault(f"{calls} run=date +%N | dd of={self.source / name} conv=notrunc status=none")

    @each(ALL, [(f"{DEEP}/data", "t/a/data"), (f"{DEEP}/data/file", "t/a/file"), (f"{DEEP}/data", "t/new"),
                (DEEP, "t/a/late"), (f"{DEEP}/data/file", "t/a/other")])
    def test_a_move_into_what_was_already_listed(self, move):
        self.source.put(f"{DEEP}/data/file", b"precious")
        self.source.put("t/a/other")
        self.copy(*MIRROR)
        self.watcher.fault(f"LIST name=5 nth=1 run=cd {self.source.root} && mv {move[0]} {move[1]}")
        self.copy(*MIRROR, status=(0, 7))
        self.assert_rules_were_reached(self.watcher)
        self.assertIn(b"precious", snapshot(self.dest.root).values())
        self.copy(*MIRROR)
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))

    @each(FROM_SERVER, ["t/new", "t/d/e/new"])
    def test_a_new_file_with_status_7_holds_back_deletions(self, name):
        self.dest.put("t/old", b"the only backup")
        self.keep_changing(name)
        self.copy(*MIRROR, status=7)
        self.assertEqual((self.dest / "t/old").read_bytes(), b"the only backup")

    @each(FROM_SERVER)
    def test_one_that_the_mirror_has_does_not(self):
        self.dest.put("t/busy", b"older")
        self.dest.put("t/stale/file")
        self.keep_changing("t/busy")
        self.copy(*MIRROR, status=7)
        self.assertEqual(snapshot(self.dest / "t"), {"busy": b"older"})

    @each(ALL)
    def test_a_source_that_keeps_gaining_files_gets_its_deletions(self):
        self.source.put("t/spool/first")
        self.copy(*MIRROR)
        self.dest.put("t/stale")
        self.watcher.fault(f"LIST name=spool run=mktemp -p {self.source / 't/spool'} >/dev/null")
        self.copy(*MIRROR, status=(0, 7))
        self.assert_rules_were_reached(self.watcher)
        self.assertEqual(os.listdir(self.dest / "t"), ["spool"])

    @each(ALL)
    def test_a_name_that_comes_back_is_not_removed(self):
        self.source.put(f"{DEEP}/file")
        self.source.put("t/data", b"precious")
        self.copy(*MIRROR)
        (self.source / "t/data").rename(self.source / "aside")
        self.watcher.fault(f"LIST name=late nth=1 run=cd {self.source.root} && mv aside t/data")
        self.copy(*MIRROR, status=(0, 7))
        self.assertEqual((self.dest / "t/data").read_bytes(), b"precious")


class ChangeOfType(RouteCase):
    def make(self, root: Path, kind: str, content: bytes) -> None:
        (root / "t").mkdir()
        if kind == "symlink":
            (root / "t/x").symlink_to(content.decode())
        elif kind == "file":
            (root / "t/x").write_bytes(content)
        else:
            (root / "t/x/sub").mkdir(parents=True)
            (root / "t/x/sub/inner").write_bytes(content)

    @each(ALL, [("file", "directory"), ("directory", "file"), ("symlink", "directory"), ("directory", "symlink"),
                ("file", "symlink"), ("symlink", "file")])
    def test_the_old_entry_stays_until_the_new_one_is_whole(self, kinds):
        self.make(self.dest.root, kinds[0], b"old")
        self.make(self.source.root, kinds[1], b"new")
        before = snapshot(self.dest.root)
        self.watcher.fault("READ,READLINK status=IO" if self.source.server else "WRITE,SYMLINK status=IO")
        self.copy(*MIRROR, status=1)
        self.assertEqual(snapshot(self.dest.root), before)
        self.watcher.clear()
        self.copy(*MIRROR)
        self.assertEqual(snapshot(self.dest.root), snapshot(self.source.root))

    @each(FROM_SERVER, ["LIST name=sub status=IO", "READ status=IO"])
    def test_without_delete_too(self, rule):
        self.make(self.dest.root, "file", b"old")
        self.make(self.source.root, "directory", b"new")
        self.source.fault(rule)
        self.copy("-r", status=1)
        self.assertEqual(snapshot(self.dest / "t"), {"x": b"old"})

    @each(TO_SERVER)
    def test_no_space_for_the_directory(self):
        self.make(self.dest.root, "file", b"old")
        self.make(self.source.root, "directory", b"new")
        self.dest.fault("MKDIR status=NOSPC")
        self.copy(*MIRROR, status=8)
        self.assertEqual(snapshot(self.dest / "t"), {"x": b"old"})


class OddTrees(RouteCase):
    @each(["down"], ["stale", "file"])
    def test_a_very_deep_tree_is_deleted(self, name):
        self.source.put("t/file")
        dig(self.dest / "t" / name, 2500)
        self.copy(*MIRROR)
        self.assertEqual([(path.name, path.is_file()) for path in (self.dest / "t").iterdir()], [("file", True)])

    @each(ALL)
    def test_a_file_that_another_client_has_open_is_neither_copied_nor_deleted(self):
        lookalikes = ".nfs", ".nfsrc", ".nfs00000000notes"
        for name in ".nfs00000000000000070000000b", *lookalikes:
            self.source.put(f"t/{name}")
        for name in OPEN_ELSEWHERE, f"gone/{OPEN_ELSEWHERE}", "gone/stale", ".nfs-old":
            self.dest.put(f"t/{name}")
        self.copy(*MIRROR)
        self.assertEqual(set(snapshot(self.dest / "t")),
                         {*lookalikes, OPEN_ELSEWHERE, "gone", f"gone/{OPEN_ELSEWHERE}"})
