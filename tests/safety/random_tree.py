"""Random trees and changes to them. SAFETY_SEEDS=N or FIRST-LAST picks other seeds."""
import itertools
import os
import random
import shutil
from collections.abc import Callable
from pathlib import Path

from acls import letters, set_acl
from permissions import GUEST, GUESTS, STRANGER, TEAM
from routes import ALL, IS_ROOT, THEN, RouteCase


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


class SeededCase(RouteCase):
    def for_seeds(self, usual: str, script: Callable[[RandomTree], None]) -> None:
        first, _, last = os.environ.get("SAFETY_SEEDS", usual).partition("-")
        for seed in range(int(first), int(last or first) + 1):
            with self.subTest(f"SAFETY_SEEDS={seed}"):
                self.route(ALL[seed % 3])
                script(RandomTree(self.source / "t", random.Random(seed)))
            for server in filter(None, (self.source.server, self.dest.server)):
                server.stop()
