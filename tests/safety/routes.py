"""Runs a case in each direction of a copy, each time with new directories and servers."""
import itertools
import json
import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness import Case, Server, archive, write_file

ALL = "down", "up", "across"
FROM_SERVER = "down", "across"
TO_SERVER = "up", "across"
IS_ROOT = os.geteuid() == 0
# Without root, only the test server can give a file away.
TO_ANY_OWNER = ALL if IS_ROOT else TO_SERVER
MIRROR = "-a", "--sync", "--delete"
ANY_STATUS = range(9)
THEN = 1_500_000_001_123_456_789


@dataclass
class End:
    """One side of a copy: a directory, and the server through which the tools reach it, if any."""

    case: Case
    root: Path
    server: Server | None = None
    export: str = "/export"

    def __truediv__(self, name: str) -> Path:
        return self.root / name

    def at(self, name: str = "", **identity: object) -> str:
        """The operand for a name. On a server the caller is root, whoever runs the tests."""
        if not self.server:
            return f"{self.root}/{name}"
        options: dict[str, Any] = {"uid": 0, "gid": os.getgid()} | identity
        return self.case.url(name, server=self.server, export=self.export, **options)

    def put(self, name: str, content: bytes | int = b"x", mode: int = 0o644) -> bytes:
        data = write_file(self / name, content, f"{self.root.name}/{name}")
        (self / name).chmod(mode)
        return data

    def fault(self, *rules: str) -> None:
        assert self.server
        self.server.fault(*rules)

    def chown(self, name: str, uid: int, gid: int) -> None:
        if self.server:
            self.case.tool("nfstool", "chown", f"{uid}:{gid}", self.at(name))
        else:
            os.chown(self / name, uid, gid)

    def owner(self, name: str) -> tuple[int, int]:
        if not self.server:
            return (self / name).lstat().st_uid, (self / name).lstat().st_gid
        record = json.loads(self.case.tool("nfstool", "stat", "--json", self.at(name)).stdout)
        return record["uid"], record["gid"]

    def mode(self, name: str) -> int:
        return (self / name).lstat().st_mode & 0o7777

    def set_time(self, name: str, mtime: int = THEN) -> None:
        os.utime(self / name, ns=(mtime, mtime), follow_symlinks=False)

    def time(self, name: str) -> int:
        return (self / name).lstat().st_mtime_ns


class RouteCase(Case):
    source: End
    dest: End

    def route(self, direction: str) -> None:
        def end(name: str, is_local: bool) -> End:
            root = self.directory(f"{place}/{name}")
            return End(self, root, None if is_local else self.another_server(root))

        place = Path(tempfile.mkdtemp(dir=self.work)).name
        self.source, self.dest = end("source", direction == "up"), end("dest", direction == "down")

    def export(self, end: End, *exports: str) -> None:
        """Serves an end anew, with these exports too."""
        end.server = self.another_server(end.root, "--export=/export", *(f"--export={text}" for text in exports))

    @property
    def watcher(self) -> Server:
        """A server whose calls can set off a change to the source: its own, if it has one."""
        server = self.source.server or self.dest.server
        assert server
        return server

    def assert_rules_were_reached(self, server: Server | None) -> None:
        assert server
        self.assertNotIn(0, server.hits(), server.rules)

    def operands(self, name: str, **identity: object) -> tuple[str, str, str]:
        return "-T", self.source.at(name), self.dest.at(name, **identity)

    def copy(self, *flags: str, name: str = "t", user: dict[str, object] | None = None, **how: Any) -> str:
        """Copies a name of the source to that name in the destination, and gives the messages."""
        return os.fsdecode(self.tool("nfscp", *flags, *self.operands(name, **user or {}), **how).stderr)

    def records(self, *flags: str, name: str = "t", user: dict[str, object] | None = None,
                **how: Any) -> list[dict[str, Any]]:
        lines = self.lines("nfscp", "--json", *flags, *self.operands(name, **user or {}), **how)
        return [json.loads(line) for line in lines]

    def actions(self, *flags: str, **how: Any) -> dict[str, str]:
        return {record["path"]: record["action"] for record in self.records(*flags, **how)[:-1]}

    def foretold(self, *flags: str, **how: Any) -> list[str]:
        """Makes a dry run and then a real one, which must agree, and gives "ACTION PATH" for what changes data."""
        def run(*more: str) -> list[str]:
            return sorted(f"{record['action']} {record['path']}" for record in self.records(*more, *flags, **how)[:-1]
                          if record["action"] != "metadata")

        before = archive(self.source.root), archive(self.dest.root)
        said = run("--dry-run")
        self.assertTrue((archive(self.source.root), archive(self.dest.root)) == before, "it changed something")
        self.assertEqual(run(), said)
        return said

    def differences(self, status: int = 6) -> set[str]:
        """The paths at which nfstool diff finds the two trees to differ."""
        lines = self.lines("nfstool", "diff", "--json", self.source.at("t"), self.dest.at("t"), status=status)
        return {json.loads(line)["path"] for line in lines}


def each(directions: Sequence[str], *choices: Iterable[object]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Runs a case for each direction and each combination of the choices, which become its arguments."""
    def decorate(body: Callable[..., None]) -> Callable[..., None]:
        def run(case: RouteCase) -> None:
            for direction, *chosen in itertools.product(directions, *choices):
                with case.subTest(f"{direction} {chosen}"):
                    case.route(str(direction))
                    body(case, *chosen)
        return run
    return decorate
