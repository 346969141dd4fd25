"""Copies up, down and across under random faults. CHAOS_SEEDS=N or FIRST-LAST picks other seeds.

A seed fixes the trees, the rules and the servers' dice, but not the order in which threads call.
"""
import os
import random
import unittest
from collections.abc import Callable
from functools import partial

from trial import DIRECTIONS, Trial, run_all

SIZES = 0, 1, 700, 4096, 32768, 32769, 100_000, 300_000
QUIRKS = ("nfs bare", "READDIRPLUS status=NOTSUPP", "LIST page=3", "FSINFO rtmax=20000 wtmax=12345",
          "CHANGE reply-cache", "nfs jitter=5", "nfs fileid=0 handle-size=64", "READ eof=0")
# Which calls, what happens to them from some point on, and the statuses that may then be given.
LASTING = (("nfs", "drop=call", (1, 5)), ("nfs", "drop=reply", (1, 5)), ("nfs", "cut=mid", (1, 5)),
           ("nfs", "down=60000", (1, 5)), ("nfs", "status=JUKEBOX", (1, 5)), ("nfs", "status=STALE", (1, 7)),
           ("nfs", "truncate=26", (1,)), ("READ,WRITE", "status=IO", (1,)), ("READ,WRITE", "status=NOSPC", (8,)),
           ("READ,WRITE", "status-after=ACCES", (4,)), ("READ,WRITE", "empty", (1,)),
           ("READ,WRITE", "overlong", (1,)))


def passing(seed: int, trial: Trial) -> None:
    dice = random.Random(seed)
    servers = trial.prepare(DIRECTIONS[seed % 3], seed, [*SIZES, *dice.choices(SIZES, k=4)])
    for server in servers:
        server.fault(*dice.sample(QUIRKS, dice.randrange(3)), "COMMIT chance=25 lose",
                     f"chaos={dice.choice((5, 10, 20))}")
    trial.must_be_exact()


def lasting(seed: int, trial: Trial) -> None:
    dice = random.Random(seed)
    servers = trial.prepare(DIRECTIONS[seed % 3], seed, SIZES)
    calls, action, statuses = dice.choice(LASTING)
    trial.label += f" ({calls} {action})"
    dice.choice(servers).fault(f"{calls} after={dice.randrange(12 if calls == 'nfs' else 7)} {action}")
    trial.must_fail_whole(statuses)


class Chaos(unittest.TestCase):
    def run_seeds(self, script: Callable[[int, Trial], None]) -> None:
        first, _, last = os.environ.get("CHAOS_SEEDS", "1-36").partition("-")
        run_all(self, (Trial(f"CHAOS_SEEDS={seed}", partial(script, seed))
                       for seed in range(int(first), int(last or first) + 1)))

    def test_passing_faults_give_an_exact_copy(self):
        self.run_seeds(passing)

    def test_lasting_faults_fail_and_leave_each_name_whole(self):
        self.run_seeds(lasting)
