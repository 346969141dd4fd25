"""Starts and steers the test server; tests/server/README.md describes its rules."""
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from waiting import wait_until

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("NFSC_BUILD", SOURCE)).resolve()


@dataclass(frozen=True)
class Call:
    """One line of the server's log."""

    time: int
    connection: int
    address: str
    source: str
    port: int
    xid: int
    program: str
    version: int
    proc: str
    flavor: int
    uid: int
    gid: int
    groups: str
    file: int
    name: str
    offset: int
    count: int
    how: str
    status: str
    faults: str

    @classmethod
    def parse(cls, line: str) -> "Call":
        words = dict(word.split("=", 1) for word in line.split())
        values: list[Any] = [int(words[f.name]) if f.type is int else unquote(words[f.name], errors="surrogateescape")
                             for f in fields(cls)]
        return cls(*values)


class Server:
    """Serves `directory` until it is stopped. `ports` has nfsport, mountport and rpcbindport."""

    def __init__(self, directory: Path, log: Path, arguments: Sequence[object] = ()) -> None:
        self.log = log
        self.rules: list[str] = []
        self.process = subprocess.Popen(
            [BUILD / "tests/server/nfs-test-server", "--log", log, *map(str, arguments), directory],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, start_new_session=True)
        self._answer()

    def _answer(self) -> str:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line or line.startswith("error"):
            raise RuntimeError(f"the test server said: {line.strip() or 'nothing'}")
        return line.strip()

    def command(self, line: str) -> str:
        print(line, file=self.process.stdin, flush=True)
        return self._answer()

    @property
    def ports(self) -> dict[str, int]:
        return {key: int(port) for key, port in (word.split("=") for word in self.command("ports").split())}

    def fault(self, *rules: str) -> None:
        for rule in rules:
            self.command(f"fault {rule}")
            self.rules.append(rule)

    def clear(self) -> None:
        self.command("clear")
        self.rules.clear()

    def hits(self) -> list[int]:
        """How many calls each rule has picked."""
        return [int(word) for word in self.command("hits").split()]

    def now(self, actions: str) -> None:
        self.command(f"now {actions}")

    def calls(self, *names: str) -> list[Call]:
        """The calls so far: all, or those of these procedures or programs."""
        calls = map(Call.parse, self.log.read_text().split("\n")[:-1])
        return [call for call in calls if not names or call.proc in names or call.program in names]

    def forget_calls(self) -> None:
        self.log.write_text("")

    def wait_for(self, name: str, count: int = 1) -> None:
        wait_until(lambda: len(self.calls(name)) >= count, f"fewer than {count} calls of {name} came")

    def stop(self) -> None:
        if self.process.returncode is None:
            self.process.communicate(timeout=20)
            assert self.process.returncode == 0, f"the test server exited {self.process.returncode}"
