"""What the tests of nfscp share."""
import json
import os
from pathlib import Path
from typing import Any

from harness import MIB, Case

DIRECTIONS = "down", "up", "across"
THEN = 1_500_000_000_123_456_789


def mode(path: Path) -> int:
    return path.lstat().st_mode & 0o7777


def write(root: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def project(root: Path) -> Path:
    """Fills a directory with one of everything."""
    write(root, {f"d{i % 3}/e{i % 2}/f {i}é": os.urandom(i * 331) for i in range(40)})
    write(root, {"big": os.urandom(2 * MIB + 1), ".dot": b"", "n" * 255: b"n", "locked/file": b"l"})
    (root / "empty").mkdir()
    (root / "link").symlink_to("../nowhere")
    os.mkfifo(root / "pipe")
    for i in range(3):
        os.link(root / "big", root / f"d{i}/twin")
    (root / "big").chmod(0o4750)
    (root / "locked").chmod(0o555)
    for i, path in enumerate([root, *sorted(root.rglob("*"))]):
        os.utime(path, ns=(THEN, THEN + i * 10**9), follow_symlinks=False)
    return root


def partials(directory: Path, least: int = 0) -> list[Path]:
    """The partial files that hold at least so many bytes."""
    found = []
    for path in directory.glob(".nfscp-*"):
        try:
            found += [path] if path.stat().st_size >= least else []
        except FileNotFoundError:
            continue
    return found


class CopyCase(Case):
    def ends(self, direction: str, suffix: str = "") -> tuple[Path, Path, str, str]:
        """A new source directory and a destination that is still missing, as paths and as operands."""
        def end(name: str, is_local: bool) -> tuple[Path, str]:
            return (self.local / name, name) if is_local else (self.remote / name, f"127.0.0.1:/export/{name}")

        source = end(f"{direction}-from{suffix}", direction == "up")
        dest = end(f"{direction}-to{suffix}", direction == "down")
        source[0].mkdir()
        return source[0], dest[0], source[1], dest[1]

    def copy(self, *args: object, **how: Any) -> str:
        """Runs nfscp, and gives its messages."""
        return os.fsdecode(self.tool("nfscp", "-o", self.options, *args, **how).stderr)

    def records(self, *args: object, **how: Any) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.lines("nfscp", "-o", self.options, "--json", *args, **how)]

    def actions(self, *args: object, **how: Any) -> dict[str, str]:
        return {record["path"]: record["action"] for record in self.records(*args, **how)[:-1]}

    def bytes_moved(self, proc: str) -> int:
        return sum(call.count for call in self.server.calls(proc))
