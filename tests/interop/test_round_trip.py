"""A tree goes up to a real server and comes back the same."""
import os
import stat
from pathlib import Path

import sample
from harness import snapshot
from real import RealCase


def metadata(root: Path) -> dict[str, object]:
    """All that -a keeps, but for a symlink's times, which nfs-ganesha ignores."""
    stats = {str(path.relative_to(root)): path.lstat() for path in [root, *root.rglob("*")]}
    return {name: (s.st_mode, s.st_uid, s.st_gid, s.st_nlink, stat.S_ISLNK(s.st_mode) or s.st_mtime_ns)
            for name, s in stats.items()}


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

        self.assertTrue(snapshot(back) == snapshot(tree), "the contents differ")
        self.assertEqual(metadata(back), metadata(tree))
        self.assertTrue((back / "large").samefile(back / "deep/again"))
