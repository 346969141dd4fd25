"""Properties of mirrors of random trees. SAFETY_SEEDS=N or FIRST-LAST picks other seeds.

A seed fixes the trees and their changes, but not the order in which threads call.
"""
import itertools
import os
import random
import shutil
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from acls import letters, set_acl
from harness import archive, differing, snapshot
from permissions import GUEST, GUESTS, OWNER, STRANGER, TEAM, Grant, grants, permissions
from routes import ALL, ANY_STATUS, IS_ROOT, MIRROR, THEN, RouteCase


class RandomTree:
    """No two files get the same content, so the content tells which file a name holds."""

    def __init__(self, root: Path, dice: random.Random) -> None:
        self.root, self.dice, self.numbers = root, dice, itertools.count()
        root.mkdir()
        for _ in range(30):
            self.dice.choice([self.add, self.add, self.add, self.link, self.protect, self.add_other_case])()

    def entries(self) -> list[Path]:
        return sorted(self.root.rglob("*"))

    def new_name(self, outside: Path | None = None) -> Path:
        directories = [path for path in self.entries() if path.is_dir() and outside not in (path, *path.parents)]
        return self.dice.choice([self.root, *directories]) / f"n{next(self.numbers)}"

    def with_one(self, action: Callable[[Path], object], fits: Callable[[Path], bool] = lambda _: True) -> None:
        if paths := list(filter(fits, self.entries())):
            action(self.dice.choice(paths))

    def write(self, path: Path) -> None:
        number = next(self.numbers)
        path.write_bytes(b"%d" % number * self.dice.choice([1, 20_000]) + b"/%d" % number)
        os.utime(path, ns=(THEN, THEN + number * 10**9))

    def make(self, path: Path) -> None:
        kind = self.dice.random()
        if kind < 0.35:
            path.mkdir()
        elif kind < 0.45:
            path.symlink_to(f"nowhere{next(self.numbers)}")
        else:
            self.write(path)

    def add(self) -> None:
        self.make(self.new_name())

    def add_other_case(self) -> None:
        self.with_one(lambda path: self.make(path.with_name(path.name.swapcase())),
                      lambda path: not os.path.lexists(path.with_name(path.name.swapcase())))

    def link(self) -> None:
        self.with_one(lambda path: os.link(path, self.new_name()), Path.is_file)

    def rewrite(self) -> None:
        self.with_one(self.write, lambda path: path.is_file() and bool(path.stat().st_mode & 0o200))

    def random_acl(self, owner: str) -> str:
        named = self.dice.sample([f"u:{GUEST}", f"u:{STRANGER}", f"g:{TEAM}", f"g:{GUESTS}"], self.dice.randrange(3))
        entries = ["g:", "o:", *named, *["m:"] * bool(named)]
        return ",".join([f"u::{owner}", *(f"{entry}:{letters(self.dice.randrange(8))}" for entry in entries)])

    def protect(self) -> None:
        def change(path: Path) -> None:
            group = self.dice.choice([TEAM, os.getgid()])
            if IS_ROOT:
                os.chown(path, -1, group)
            set_acl(path, self.random_acl("rwx" if path.is_dir() else self.dice.choice(["rw-", "r--"])))
            if path.is_dir() and self.dice.random() < 0.4:
                set_acl(path, self.random_acl("rwx"), default=True)

        self.with_one(change, Path.exists)

    def erase(self, path: Path) -> Path:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
        return path

    def remove(self) -> None:
        self.with_one(self.erase)

    def replace(self) -> None:
        self.with_one(lambda path: self.make(self.erase(path)))

    def move(self) -> None:
        self.with_one(lambda path: path.rename(self.new_name(path)))

    def change(self, count: int) -> None:
        for _ in range(count):
            self.dice.choice([self.add, self.add_other_case, self.link, self.rewrite, self.protect, self.protect,
                              self.remove, self.replace, self.move])()

    def move_command(self) -> str:
        """A move, which does nothing if an earlier one has taken either path away."""
        path = self.dice.choice(self.entries() or [self.root / "none"])
        return f"mv -T {path} {self.new_name(path)} 2>/dev/null || true"


def files(root: Path) -> dict[Path, bytes]:
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


class RandomTrees(RouteCase):
    def for_seeds(self, usual: str, script: Callable[[RandomTree], None]) -> None:
        first, _, last = os.environ.get("SAFETY_SEEDS", usual).partition("-")
        for seed in range(int(first), int(last or first) + 1):
            with self.subTest(f"SAFETY_SEEDS={seed}"):
                self.route(ALL[seed % 3])
                script(RandomTree(self.source / "t", random.Random(seed)))
            for server in filter(None, (self.source.server, self.dest.server)):
                server.stop()

    def mirror_while_moving(self, tree: RandomTree, quirk: str) -> None:
        self.watcher.clear()
        if quirk:
            self.dest.fault(quirk)
        for _ in range(3):
            self.watcher.fault(f"LIST nth={tree.dice.randint(1, 8)} run={tree.move_command()}")
        self.copy(*MIRROR, f"-j{tree.dice.choice([1, 64])}", status=(0, 1, 7) if quirk else (0, 7))

    def check_mirror(self, tree: RandomTree) -> None:
        quirk = tree.dice.choice(["", "handle-per-directory", "no-acl", "fold=case"]) if self.dest.server else ""
        # A file that could not be brought up to date still has the permissions of an earlier run.
        ever_granted: dict[bytes, set[Grant]] = defaultdict(set)
        for _ in range(4):
            for path, content in files(tree.root).items():
                ever_granted[content] |= grants(path)
            had = set(files(self.dest.root).values())
            self.mirror_while_moving(tree, quirk)
            mirrored = files(self.dest.root)
            self.assertEqual([path for path, content in files(tree.root).items()
                              if content in had and content not in mirrored.values()], [], f"lost, with {quirk!r}")
            for path, content in mirrored.items():
                self.assertLessEqual(grants(path), ever_granted[content], f"{path}, with {quirk!r}")
            tree.change(6)
        self.check_last_run(quirk)

    def check_last_run(self, quirk: str) -> None:
        self.watcher.clear()
        if quirk:
            self.dest.fault(quirk)
        source, dest = self.source / "t", self.dest / "t"
        if quirk == "no-acl":
            self.copy(*MIRROR, "--no-acls")
            self.assertEqual(differing(snapshot(dest), snapshot(source)), [])
            for name in snapshot(source):
                self.assertLessEqual(grants(dest / name), grants(source / name), name)
        elif quirk != "fold=case":
            self.copy(*MIRROR)
            self.assertEqual(differing(archive(dest), archive(source)), [])
            self.assertEqual(differing(permissions(dest), permissions(source)), [])

    def test_nobody_gains_access_and_no_file_is_lost(self):
        self.for_seeds("1-12", self.check_mirror)

    def check_dry_run(self, tree: RandomTree) -> None:
        user: dict[str, object] = tree.dice.choice([{}, {"uid": OWNER, "gid": OWNER, "groups": TEAM}])
        self.copy("-a", user=user)
        for inplace in (), ("--inplace",), ("--inplace",):
            tree.change(8)
            flags = tree.dice.choice([MIRROR, MIRROR, (*MIRROR, "--content"), ("-a",), ("-r", "--sync")]) + inplace
            before = archive(self.dest.root), permissions(self.dest.root)
            foretold = self.outcome(flags + ("--dry-run",), user)
            self.assertTrue((archive(self.dest.root), permissions(self.dest.root)) == before, "it changed something")
            self.assertEqual(foretold, self.outcome(flags, user), (flags, user))

    def outcome(self, flags: tuple[str, ...], user: dict[str, object]) -> list[str]:
        """With one job, both runs meet the names of a file in the same order."""
        *entries, summary = self.records("-j1", *flags, user=user, status=ANY_STATUS)
        return [*sorted(f"{entry['path']} {entry['action']}" for entry in entries), f"status {summary['status']}"]

    def test_a_dry_run_prints_what_the_real_run_does(self):
        self.maxDiff = None
        self.for_seeds("1-12", self.check_dry_run)
