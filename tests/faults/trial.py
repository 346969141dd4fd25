"""One copy of a tree under faults, with servers of its own, so that many can wait side by side."""
import os
import random
import unittest
from collections.abc import Callable, Container, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import Case, Server, archive, differing
from waiting import BRIEF

DIRECTIONS = "up", "down", "across"
AT_ONCE = 8


def plant(source: Path, target: Path, dice: random.Random, sizes: Sequence[int]) -> None:
    """A tree with each kind of entry, and older versions of some of its files in the target."""
    for number, size in enumerate(sizes):
        name = Path(dice.choice((".", "a", "a/b")), f"file{number}")
        for root, length in [(source, size)] + [(target, 1000)] * (number % 3 == 1):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(dice.randbytes(length))
        (source / name).chmod(dice.choice((0o644, 0o600, 0o755, 0o444)))
    os.link(source / name, source / "hard")
    (source / "soft").symlink_to(name)
    (source / "void").mkdir()
    os.mkfifo(source / "fifo")


class Trial(Case):
    """Runs `script` as a case of its own."""

    def __init__(self, label: str, script: Callable[["Trial"], None]) -> None:
        super().__init__("play")
        self.label, self.script = label, script

    def play(self) -> None:
        self.script(self)

    def prepare(self, direction: str, seed: int, sizes: Sequence[int]) -> list[Server]:
        """Plants the trees, and gives the servers that the copy will use."""
        self.serve("--seed", seed)
        servers = [self.server]
        self.source, self.target = self.remote / "source", self.remote / "target"
        self.operands: list[object] = [self.url("source"), self.url("target")]
        if direction == "up":
            self.operands[0] = self.source = self.local / "source"
        elif direction == "down":
            self.operands[1] = self.target = self.local / "target"
        else:
            servers.append(self.another_server(self.directory("second"), "--seed", seed + 1))
            self.target, self.operands[1] = self.work / "second/target", self.url("target", server=servers[1])
        plant(self.source, self.target, random.Random(seed), sizes)
        self.old, self.new = archive(self.target), archive(self.source)
        return servers

    def copy(self, timeout: float, status: int | Container[int]) -> dict[str, tuple[object, ...]]:
        self.tool("nfscp", "-aT", "--timeout", timeout, *self.operands, status=status, preexec_fn=None)
        return archive(self.target)

    def must_be_exact(self) -> None:
        self.assertEqual(differing(self.copy(4.5, 0), self.new), [], "exit 0, but these differ")

    def must_fail_whole(self, status: Container[int]) -> None:
        found = self.copy(BRIEF if 5 in status else 30, status)
        for name in {*found, *self.old}:
            allowed = [tree[name][-1] for tree in (self.old, self.new) if name in tree]
            if not Path(name).name.startswith(".nfscp-"):
                self.assertTrue(name in found and found[name][-1] in allowed, f"{name} is neither old nor new")


def failure_of(trial: Trial) -> str:
    result = unittest.TestResult()
    trial.run(result)
    return "".join(f"\n{trial.label}: {text[text.rfind('Error: '):]}" for _, text in result.errors + result.failures)


def run_all(case: unittest.TestCase, trials: Iterable[Trial]) -> None:
    with ThreadPoolExecutor(AT_ONCE) as pool:
        reports = list(pool.map(failure_of, trials))
    case.assertTrue(reports, "there were no trials")
    if any(reports):
        case.fail(f"{sum(map(bool, reports))} of {len(reports)} trials failed:{''.join(reports)}")
