"""Runs the built tools against the test server.

    from harness import Case

    class Fetch(Case):
        def test_waits_for_a_busy_server(self):
            data = self.put("file", 100_000)
            done = self.tool("nfscat", self.url("file"), fault="READ times=2 status=JUKEBOX")
            self.assertEqual(done.stdout, data)

Add the file to TESTS. To run one file, or only the cases whose names hold a word:

    make check TESTS=tests/cli/test_nfscat.py [CASES=busy]
"""
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
import unittest
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from server import BUILD, SOURCE, Call, Server

__all__ = ["ANY_FAILURE", "BUILD", "MIB", "SOURCE", "Call", "Case", "Server", "ToolCase", "archive", "differing",
           "snapshot", "with_options", "write_file"]

ANY_FAILURE = range(1, 9)
MIB = 1 << 20
# The tools read a file twice if it is younger than a tick of the clock, and tests count the calls.
TICK = 0.011
last_write = 0.0


def content_of(path: Path) -> object:
    return path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()


def snapshot(root: Path) -> dict[str, object]:
    """A tree's names, link targets and contents."""
    return {str(path.relative_to(root)): content_of(path) for path in root.rglob("*")}


def archive(root: Path) -> dict[str, tuple[object, ...]]:
    """All that -a keeps, but for a symlink's times, which nfs-ganesha ignores. The content comes last."""
    def kept(path: Path) -> tuple[object, ...]:
        s = path.lstat()
        return s.st_mode, s.st_uid, s.st_gid, s.st_nlink, path.is_symlink() or s.st_mtime_ns, content_of(path)

    return {str(path.relative_to(root)): kept(path) for path in [root, *root.rglob("*")]}


def differing(one: Mapping[str, object], other: Mapping[str, object]) -> list[str]:
    """The names at which two snapshots or archives differ, for a failure that prints no contents."""
    return sorted(name for name in {*one, *other} if one.get(name) != other.get(name))


def with_options(url: str, options: dict[str, object]) -> str:
    """An option of None is left out."""
    query = "&".join(f"{key}={value}" for key, value in options.items() if value is not None)
    return f"{url}?{query}" if query else url


def remove_tree(root: Path) -> None:
    try:
        shutil.rmtree(root)
    except (OSError, RecursionError):  # a directory is locked, or the tree is too deep
        subprocess.run(["chmod", "-R", "u+rwX", root], check=True)
        subprocess.run(["rm", "-rf", root], check=True)


def write_file(file: Path, content: bytes | int, seed: str) -> bytes:
    global last_write
    data = random.Random(os.fsencode(seed)).randbytes(content) if isinstance(content, int) else content
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    last_write = time.monotonic()
    return data


def restore_signals() -> None:
    """A shell's background jobs ignore SIGINT, and nohup SIGHUP; a tool would inherit that."""
    for number in signal.SIGINT, signal.SIGHUP:
        signal.signal(number, signal.SIG_DFL)


class ToolCase(unittest.TestCase):
    """Runs tools in `local`, an empty directory inside the case's own `work`."""

    def setUp(self) -> None:
        os.umask(0o022)
        self.work = Path(tempfile.mkdtemp(prefix="nfsc-test."))
        self.addCleanup(remove_tree, self.work)
        self.work.chmod(0o755)
        self.local = self.directory("local")

    def directory(self, name: str) -> Path:
        """Makes a directory in `work` that every identity may write to."""
        path = self.work / name
        path.mkdir()
        path.chmod(0o777)
        return path

    def put_local(self, path: str, content: bytes | int = b"") -> bytes:
        """Writes a file and its directories; a number stands for that many random bytes."""
        return write_file(self.local / path, content, f"local/{path}")

    def start(self, tool: str, *args: object, env: dict[str, str] | None = None,
              **popen: Any) -> subprocess.Popen[bytes]:
        """Starts a tool, or another program of the build. It is ended with the case."""
        inherited = {key: value for key, value in os.environ.items() if key != "NFSCLIENT_OPTIONS"}
        words: list[str | bytes] = [arg if isinstance(arg, bytes) else str(arg) for arg in args]
        popen.setdefault("preexec_fn", restore_signals)
        popen.setdefault("cwd", self.local)
        time.sleep(max(0, last_write + TICK - time.monotonic()))
        process = subprocess.Popen([BUILD / tool, *words], **popen,
                                   env=inherited | {"LC_ALL": "C.UTF-8", "TZ": "UTC"} | (env or {}))
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def tool(self, tool: str, *args: object, status: int | Container[int] = 0, stdin: bytes = b"",
             seconds: float = 60, **popen: Any) -> subprocess.CompletedProcess[bytes]:
        """Runs a tool to its end, and checks its exit status and that a failure says something."""
        pipes: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.start(tool, *args, **pipes | popen)
        out, err = process.communicate(stdin, timeout=seconds)
        said = (err or b"").decode(errors="replace")[-4000:]
        self.assertNotRegex(said, r"Sanitizer|runtime error:", said)
        self.assertIn(process.returncode, [status] if isinstance(status, int) else status, f"{tool} said: {said}")
        if process.returncode > 0 and process.stderr and not {"diff", "diagnose"} & set(map(str, args)):
            self.assertTrue(err, f"{tool} failed without a message")
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def lines(self, tool: str, *args: object, **how: Any) -> list[str]:
        """The lines that a tool prints."""
        return os.fsdecode(self.tool(tool, *args, **how).stdout).splitlines()

    def fails(self, status: int | Container[int], tool: str, *args: object, **how: Any) -> str:
        """The message with which a tool fails."""
        return os.fsdecode(self.tool(tool, *args, status=status, **how).stderr)


class Case(ToolCase):
    """Each case has a `server` of its own, whose exports show the empty directory `remote`."""

    def setUp(self) -> None:
        super().setUp()
        self.remote = self.directory("remote")

    @cached_property
    def server(self) -> Server:
        return self.another_server(self.remote)

    def another_server(self, directory: Path, *arguments: object) -> Server:
        handle, log = tempfile.mkstemp(prefix="calls.", dir=self.work)
        os.close(handle)
        server = Server(directory, Path(log), arguments)
        self.addCleanup(server.stop)
        return server

    def serve(self, *arguments: object) -> None:
        """Replaces `server` with one that has these command-line options."""
        if "server" in vars(self):
            self.server.stop()
        self.server = self.another_server(self.remote, *arguments)

    def put(self, path: str, content: bytes | int = b"") -> bytes:
        """As put_local, in `remote`."""
        return write_file(self.remote / path, content, path)

    def url(self, path: str = "", *, export: str = "/export", host: str = "127.0.0.1", server: Server | None = None,
            **options: object) -> str:
        """The URL of a path in an export. Wildcards stay wildcards; an option of None is left out."""
        options = {"rpcbindport": (server or self.server).ports["rpcbindport"]} | options
        full = f"{export}/{quote(os.fsencode(path), safe='/*[]!')}" if path else export
        return with_options(f"nfs://{host}{full}", options)

    @property
    def options(self) -> str:
        """What -o or NFSCLIENT_OPTIONS needs for a location with no query to reach the server."""
        return f"rpcbindport={self.server.ports['rpcbindport']}"

    def tool(self, tool: str, *args: object, fault: str | Sequence[str] = (),
             **how: Any) -> subprocess.CompletedProcess[bytes]:
        """With `fault`, those rules alone hold for this run, and each must pick a call."""
        if not fault:
            return super().tool(tool, *args, **how)
        self.server.clear()
        self.server.fault(*([fault] if isinstance(fault, str) else fault))
        done = super().tool(tool, *args, **how)
        for rule, hits in zip(self.server.rules, self.server.hits()):
            self.assertTrue(hits, f"no call reached the rule: {rule}")
        self.server.clear()
        return done
