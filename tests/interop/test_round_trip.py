"""A tree goes up to a real server and comes back the same."""
import os

import sample
from harness import archive, differing
from real import RealCase


class RoundTrip(RealCase):
    def test_archive_keeps_everything(self):
        tree, back = self.local / "tree", self.local / "back"
        sample.write(tree)
        os.link(tree / "large", tree / "deep/again")
        os.mkfifo(tree / "fifo")
        os.chown(tree / "small", 4242, 4343)
        (tree / "small").chmod(0o4755)
        (tree / "deep").chmod(0o555)
        os.utime(tree / "empty", ns=(1_000_000_001, 1_234_567_890_123_456_789))

        self.tool("nfscp", "-a", tree, self.url(self.own))
        self.tool("nfscp", "-a", self.url(self.own), back)

        self.assertEqual(differing(archive(back), archive(tree)), [])
        self.assertTrue((back / "large").samefile(back / "deep/again"))
