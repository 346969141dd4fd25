"""Trees go up, change, come down and are removed under random faults. Each step must succeed, and be exact.

CHAOS_SEEDS=A-B picks the seeds. A seed fixes the tree, the limits and the dice, but not the order of the calls.
"""
import os
import random
import shutil
import traceback
from concurrent.futures import ThreadPoolExecutor

from compound import Compound, Status
from faults import (Expiry, HalfReply, LateCall, LateReply, LostCall, LostReply, LostSession, NEVER_DELAYED, Refusal,
                    Short)
from harness import write_file
from relay import ANY, Fault, Limits, Script
from relayed import RelayedCase, plant

FIRST, _, LAST = os.environ.get("CHAOS_SEEDS", "1-6").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
AT_ONCE = 6
FAULTS_PER_CALL = 0.05


def random_limits(dice: random.Random) -> Limits:
    size = dice.choice((ANY, ANY, 65536, 8192))
    return Limits(request=size, response=size, operations=dice.choice((ANY, 16)), slots=dice.choice((ANY, ANY, 4, 1)))


def random_faults(dice: random.Random) -> Script:
    def script(call: Compound) -> Fault | None:
        if dice.random() >= FAULTS_PER_CALL:
            return None
        places = [index for index, name in enumerate(call.names) if name not in NEVER_DELAYED]
        faults = [LostCall(), LostReply(), HalfReply(), LateReply(dice.random() / 5),
                  Refusal(dice.choice(places), Status.DELAY), Refusal(places[-1], Status.DELAY)]
        if call.turn:
            faults += [LateCall(dice.random() / 5), Short(dice.randrange(1000, 9000)),
                       LostSession(is_after=dice.random() < 0.5), Expiry(is_after=dice.random() < 0.5)]
        return dice.choice(faults)

    return script


class Chaos(RelayedCase):
    def play(self, seed: int) -> int:
        """Gives the number of faults."""
        dice, path = random.Random(seed), f"{self.own}.{seed}"
        tree = plant(self.local / f"{seed}/tree", seed, files=dice.randrange(6, 25))
        options = {"nconnect": dice.choice((None, 1, 4)), "wsize": dice.choice((None, "32K"))}
        with self.relay(random_faults(dice), random_limits(dice)) as relay:
            self.round_trip(relay, tree, path, **options)
            (tree / "d1").rename(tree / "moved")
            (tree / "d2/2").unlink()
            write_file(tree / "d2/2/inside", 5000, "inside")
            write_file(tree / "d0/e/3", 70_000, "changed")
            self.round_trip(relay, tree, path, **options)
            self.tool("nfstool", "rm", "-r", self.through(relay, path, **options), seconds=300, preexec_fn=None)
        self.fails(3, "nfsls", self.url(path), preexec_fn=None)
        shutil.rmtree(tree.parent)
        return len(relay.faults)

    def test_seeds(self):
        with ThreadPoolExecutor(AT_ONCE) as pool:
            games = {seed: pool.submit(self.play, seed) for seed in SEEDS}
        failures = [f"CHAOS_SEEDS={seed}: {''.join(traceback.format_exception(error))}"
                    for seed, game in games.items() if (error := game.exception())]
        if failures:
            self.fail("\n".join(failures))
        faults = sum(game.result() for game in games.values())
        print(f"{len(SEEDS)} seeds, {faults} faults")
        self.assertGreater(faults, 0)
