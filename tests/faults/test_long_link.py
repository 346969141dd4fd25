"""A link that holds more than the memory does: bytes that were not kept are read, or asked for, again."""
import filecmp
import hashlib
import random
import subprocess
import time
from pathlib import Path

from harness import MIB, Case
from waiting import wait_until

SIZE = 128 * MIB
FAR = "nfs delay=150"


def make_large(path: Path) -> None:
    """No two MiB are alike. Its times are old enough to show a change."""
    block = random.Random(1).randbytes(MIB - 8)
    with open(path, "wb") as file:
        file.writelines(block + b"%8d" % number for number in range(SIZE // MIB))
    wait_until(lambda: time.time() > path.stat().st_ctime + 0.05)


def digest_of(path: Path) -> bytes:
    return hashlib.sha1(path.read_bytes()).digest()


class LongLink(Case):
    def test_an_upload_sends_again_what_it_has_not_kept(self):
        make_large(self.local / "file")
        for rule in "WRITE from=100M nth=1 restart", "WRITE from=60M every=9 times=4 status=JUKEBOX", \
                "WRITE from=60M every=7 times=4 short":
            self.tool("nfscp", "file", self.url("file"), fault=[FAR, rule])
            self.server.now("lose")
            self.assertTrue(filecmp.cmp(self.local / "file", self.remote / "file", shallow=False), rule)
            (self.remote / "file").unlink()

    def test_two_versions_of_a_source_are_never_mixed(self):
        """Depending on when it sees the change, the copy fails, is complete already, or starts again."""
        source = self.local / "file"
        make_large(source)
        old = digest_of(source)
        change = f"for at in 0 90; do printf x | dd of={source} bs=1M seek=$at conv=notrunc status=none; done"
        done = self.tool("nfscp", "file", self.url("file"), status=(0, 7),
                         fault=[FAR, f"WRITE from=100M nth=1 lose run={change}"])
        self.assertNotEqual(digest_of(source), old)
        self.assertIn([digest_of(path) for path in self.remote.iterdir()],
                      [[]] if done.returncode else [[old], [digest_of(source)]])

    def test_a_consumer_that_stops_gets_the_right_bytes_later(self):
        make_large(self.remote / "file")
        self.server.fault(FAR)
        process = self.start("nfscat", self.url("file"), stdout=subprocess.PIPE)
        assert process.stdout
        digest = hashlib.sha1(process.stdout.read(24 * MIB))
        self.tool("nfsls", self.url())  # a few round trips, in which all that was asked for arrives
        digest.update(process.stdout.read())
        self.assertEqual(process.wait(), 0)
        self.assertEqual(digest.digest(), digest_of(self.remote / "file"))
