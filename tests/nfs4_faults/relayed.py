"""The base of the tests that reach a real NFSv4 server through a relay."""
import os
import random
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from harness import archive, differing, with_options, write_file
from real import RealCase
from relay import Limits, Relay, Script

MIRROR = "-aT", "--sync", "--delete"


def plant(root: Path, seed: int = 0, files: int = 8) -> Path:
    """Fills a directory with one of everything."""
    dice = random.Random(seed)
    for number in range(files):
        size = dice.choice((0, 1, 4096, dice.randrange(20_000))) if number else 300_001
        write_file(root / f"d{number % 3}/{'e/' * (number % 2)}{number}", size, f"{seed}/{number}")
    (root / "d0/0").chmod(0o4750)
    os.chown(root / "d1/e/1", 4242, 4343)
    os.link(root / "d0/0", root / "again")
    os.mkfifo(root / "fifo")
    (root / "link").symlink_to("d0/0")
    return root


class RelayedCase(RealCase):
    @contextmanager
    def relay(self, script: Script = lambda _: None, limits: Limits = Limits()) -> Iterator[Relay]:
        """The relay's own checks must hold."""
        relay = Relay(str(urlsplit(self.export).hostname), script, limits)
        try:
            yield relay
        finally:
            relay.close()
            self.assertFalse(relay.problems, "".join(relay.problems[:1]))

    @contextmanager
    def faulty(self, script: Script, limits: Limits = Limits()) -> Iterator[Relay]:
        """The script must choose a call too."""
        with self.relay(script, limits) as relay:
            yield relay
        self.assertTrue(relay.faults, "no call met the fault")

    def through(self, relay: Relay, path: str, **options: object) -> str:
        return with_options(f"nfs://127.0.0.1{urlsplit(self.url(path)).path}",
                            {"version": 4, "nfsport": relay.port, "resvport": "no"} | options)

    def assert_same(self, copy: Path, source: Path) -> None:
        self.assertEqual(differing(archive(copy), archive(source)), [])

    def assert_holds(self, path: str, tree: Path) -> None:
        """The server has this tree, as a client without the relay sees it."""
        direct = tree.with_name(f"{tree.name}.direct")
        self.tool("nfscp", *MIRROR, self.url(path), direct, preexec_fn=None)
        self.assert_same(direct, tree)

    def round_trip(self, relay: Relay, tree: Path, path: str, **options: object) -> None:
        """A tree goes up and comes back through the relay. Any thread may call this."""
        url, back = self.through(relay, path, **options), tree.with_name(f"{tree.name}.back")
        self.tool("nfscp", *MIRROR, tree, url, seconds=300, preexec_fn=None)
        self.assert_holds(path, tree)
        self.tool("nfscp", *MIRROR, url, back, seconds=300, preexec_fn=None)
        self.assert_same(back, tree)
