"""One passing fault, at each call of a copy in turn."""
import unittest
from functools import partial

from harness import archive
from trial import Trial, run_all

SIZES = 10, 140_000


def copy_with(direction: str, rules: list[str], counts: list[int], trial: Trial) -> None:
    server, = trial.prepare(direction, 1, SIZES)
    server.fault(*rules)
    # Hard links are known by their handles, so across new ones they are copied as two files.
    if any("handles" in rule or "expire" in rule for rule in rules):
        (trial.source / "hard").unlink()
        trial.new = archive(trial.source)
    trial.must_be_exact()
    counts.append(len(server.calls("nfs")))


class EveryCall(unittest.TestCase):
    def sweep(self, action: str, *quirks: str) -> None:
        for direction in "up", "down":
            counts: list[int] = []
            run_all(self, [Trial(direction, partial(copy_with, direction, [*quirks], counts))])
            rules = (f"nfs nth={number + 1} {action}" for number in range(counts[0]))
            run_all(self, [Trial(f"{direction}, {rule}", partial(copy_with, direction, [rule, *quirks], []))
                           for rule in rules])

    def test_the_reply_is_lost(self):
        self.sweep("cut=after")

    def test_the_server_restarts_with_new_handles_and_ports(self):
        self.sweep("restart=handles,ports")

    def test_handles_expire_on_a_server_that_gives_no_optional_field(self):
        self.sweep("expire", "nfs bare")
