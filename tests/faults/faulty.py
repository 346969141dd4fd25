"""What the tests of faults share: the three main jobs, each with its check."""
import os
import subprocess
import sys
from collections.abc import Callable, Container
from functools import wraps
from typing import Any, TypeVar

from harness import MIB, Case, snapshot

SIZE = MIB + 1
AnyCase = TypeVar("AnyCase", bound=Case)


class FaultCase(Case):
    """Each job runs with the rules that it is given, and leaves only its own calls in the log."""

    def run_with(self, rules: tuple[str, ...], *args: Any, **how: Any) -> subprocess.CompletedProcess[bytes]:
        self.server.forget_calls()
        return self.tool(*args, fault=rules, **how)

    def reads_whole(self, *rules: str, size: int = SIZE, **options: Any) -> None:
        data = self.put("d/file", size)
        self.assertTrue(self.run_with(rules, "nfscat", self.url("d/file", **options)).stdout == data, "wrong bytes")

    def put_old(self, path: str) -> bytes:
        """A file whose time no other shares, though the file system's clock moves in steps."""
        data = self.put(path, SIZE)
        os.utime(self.remote / path, (1000, 1000))
        return data

    def read_fails(self, status: int | Container[int], *rules: str, **options: Any) -> str:
        data = self.put_old("d/file")
        done = self.run_with(rules, "nfscat", self.url("d/file", **options), status=status, seconds=20)
        self.assertTrue(data.startswith(done.stdout), "it printed bytes that are not the file's")
        return os.fsdecode(done.stderr)

    def writes_whole(self, *rules: str, size: int = SIZE, flags: str = "-q", **options: Any) -> None:
        data = self.put_local("file", size)
        subprocess.run(["rm", "-rf", "d", "file"], cwd=self.remote, check=True)
        self.run_with(rules, "nfscp", flags, "file", self.url("file", **options))
        self.server.now("lose")
        self.assertTrue(snapshot(self.remote) == {"file": data}, "wrong bytes, or they were not stable")

    def write_fails(self, status: int, *rules: str, **options: Any) -> str:
        self.put_local("file", SIZE)
        old = self.put("file", b"yesterday")
        done = self.run_with(rules, "nfscp", "file", self.url("file", **options), status=status, seconds=20)
        self.assertTrue(snapshot(self.remote) == {"file": old}, "the old file is not all that is there")
        return os.fsdecode(done.stderr)

    def put_many(self, directory: str = "d", count: int = 30) -> list[str]:
        names = [f"{number:03}" for number in range(count)]
        for name in names:
            self.put(f"{directory}/{name}", name.encode())
        return names

    def lists_whole(self, *rules: str, count: int = 30) -> None:
        names = self.put_many(count=count)
        listed = self.run_with(rules, "nfsls", "-RU", self.url("d")).stdout.decode().split()
        self.assertEqual(sorted(listed), names)

    def names(self, procedure: str) -> list[str]:
        return [call.name for call in self.server.calls(procedure)]


def isolated(test: Callable[[AnyCase], None]) -> Callable[[AnyCase], None]:
    """Runs a case as root of its own network and mounts, so that it can use up ports and disks."""
    @wraps(test)
    def run(case: AnyCase) -> None:
        if "NFSC_TEST_ISOLATED" in os.environ:
            return test(case)
        enter = ["unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else []),
                 "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin; ip link set lo up && exec "$@"', "sh"]
        if subprocess.run([*enter, "true"], capture_output=True).returncode != 0:
            case.skipTest("it needs ip, and the right to make namespaces")
        done = subprocess.run([*enter, sys.executable, "-B", "-m", "unittest", case.id()], capture_output=True,
                              env=os.environ | {"NFSC_TEST_ISOLATED": "1", "PYTHONPATH": ":".join(sys.path)})
        case.assertEqual(done.returncode, 0, os.fsdecode(done.stderr))
    return run
