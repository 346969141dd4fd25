"""A link that holds more than the memory does: bytes that were not kept are read, or asked for, again."""
import filecmp
import hashlib
import os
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


class LongLink(Case):
    def test_an_upload_sends_again_what_it_has_not_kept(self):
        make_large(self.local / "file")
        for rule in "WRITE from=100M nth=1 restart", "WRITE from=60M every=9 times=4 status=JUKEBOX", \
                "WRITE from=60M every=7 times=4 short":
            self.tool("nfscp", "file", self.url("file"), fault=[FAR, rule])
            self.server.now("lose")
            self.assertTrue(filecmp.cmp(self.local / "file", self.remote / "file", shallow=False), rule)
            (self.remote / "file").unlink()

    def test_a_source_that_has_changed_by_then_is_not_published(self):
        make_large(self.local / "file")
        change = f"printf x | dd of={self.local}/file bs=1M seek=90 conv=notrunc status=none"
        self.fails(7, "nfscp", "file", self.url("file"), fault=[FAR, f"WRITE from=100M nth=1 lose run={change}"])
        self.assertEqual(os.listdir(self.remote), [])

    def test_a_consumer_that_stops_gets_the_right_bytes_later(self):
        make_large(self.remote / "file")
        self.server.fault(FAR)
        process = self.start("nfscat", self.url("file"), stdout=subprocess.PIPE)
        assert process.stdout
        digest = hashlib.sha1(process.stdout.read(24 * MIB))
        self.tool("nfsls", self.url())  # a few round trips, in which all that was asked for arrives
        digest.update(process.stdout.read())
        self.assertEqual(process.wait(), 0)
        self.assertEqual(digest.digest(), hashlib.sha1((self.remote / "file").read_bytes()).digest())
