"""Flags that rsync has too give the trees that rsync gives."""
import shutil
import subprocess
from pathlib import Path

from harness import archive, differing, snapshot
from permissions import permissions
from random_tree import RandomTree, SeededCase
from routes import MIRROR


def shared_with(tree: Path, earlier: Path) -> set[str]:
    return {name for name in snapshot(tree) if (tree / name).is_file() and (earlier / name).is_file()
            and (tree / name).samefile(earlier / name)}


def without_directories(root: Path) -> dict[str, object]:
    """rsync keeps no backup of an empty directory, nor a symlink's owner."""
    return {name: kept for name, kept in snapshot(root).items() if kept is not False}


class LikeRsync(SeededCase):
    def setUp(self):
        super().setUp()
        if not shutil.which("rsync"):
            self.skipTest("rsync is not installed")

    def rsync(self, *flags: str, name: str = "theirs") -> None:
        subprocess.run(["rsync", "-aHA", "--modify-window=-1", *flags, f"{self.source / 't'}/", self.dest / name],
                       check=True, timeout=100)

    def assert_alike(self) -> None:
        ours, theirs = self.dest / "t", self.dest / "theirs"
        self.assertEqual(differing(archive(ours), archive(theirs)), [])
        self.assertEqual(differing(permissions(ours), permissions(theirs)), [])

    def check_link_dest(self, tree: RandomTree) -> None:
        earlier, their_earlier = self.dest / "earlier", self.dest / "their-earlier"
        self.rsync(name=earlier.name)
        self.rsync(name=their_earlier.name)
        before = snapshot(earlier), permissions(earlier)
        for _ in range(8):
            tree.dice.choice([tree.add, tree.rewrite, tree.protect, tree.remove, tree.replace])()
        self.foretold("-aj1", "--link-dest", self.dest.at("earlier"))
        self.rsync(f"--link-dest={their_earlier}")
        shared = shared_with(self.dest / "t", earlier)
        self.assertEqual(shared, shared_with(self.dest / "theirs", their_earlier))
        self.assertTrue((snapshot(earlier), permissions(earlier)) == before, "the earlier copy changed")
        shutil.rmtree(earlier)
        shutil.rmtree(their_earlier)
        self.assert_alike()

    def test_link_dest(self):
        self.for_seeds("1-6", self.check_link_dest)

    def check_backup_dir(self, tree: RandomTree) -> None:
        self.copy(*MIRROR)
        self.rsync()
        for _ in range(8):
            tree.dice.choice([tree.add, tree.rewrite, tree.remove, tree.replace, tree.move])()
        self.copy(*MIRROR, "--backup-dir", self.dest.at("old"))
        self.rsync("--delete", "--backup", f"--backup-dir={self.dest / 'their-old'}")
        self.assertEqual(differing(without_directories(self.dest / "old"),
                                   without_directories(self.dest / "their-old")), [])
        shutil.rmtree(self.dest / "old")
        shutil.rmtree(self.dest / "their-old", ignore_errors=True)
        self.assert_alike()

    def test_backup_dir(self):
        self.for_seeds("1-6", self.check_backup_dir)

    def check_update(self, tree: RandomTree) -> None:
        for name in "t", "theirs":
            self.rsync("--no-H", name=name)
        for name in snapshot(self.source / "t"):
            if (self.source / "t" / name).is_file():
                time = self.source.time(f"t/{name}") + tree.dice.choice([-2, 0, 2]) * 10**9
                content = tree.dice.choice([b"edited", b"x" * (self.source / "t" / name).stat().st_size])
                for path in f"t/{name}", f"theirs/{name}":
                    (self.dest / path).unlink()
                    self.dest.put(path, content)
                    self.dest.set_time(path, time)
        self.foretold("-rpu")
        self.rsync("--no-H", "-u")
        self.assert_alike()

    def test_update(self):
        self.for_seeds("1-6", self.check_update)

    def check_chmod(self, tree: RandomTree) -> None:
        choices = "D755", "F640", "go-w", "Dg+s", "a+rX", "Fo=", "ug+rw", "Fu+x", "+x", "D2770"
        flag = "--chmod=" + ",".join(tree.dice.sample(choices, 3))
        self.copy(*MIRROR, flag)
        self.rsync(flag)
        self.assert_alike()
        self.assertEqual(self.actions(*MIRROR, flag), {})

    def test_chmod(self):
        self.for_seeds("1-6", self.check_chmod)
