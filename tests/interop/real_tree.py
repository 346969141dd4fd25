"""A large tree of real files goes up and back, and rsync finds no difference.

    make check-real-tree [REAL_TREE=/usr/include]
"""
import os
import subprocess

from harness import with_options
from real import RealCase

TREE = os.environ.get("REAL_TREE", "/usr/include")


class RealTree(RealCase):
    def copy(self, source: str, dest: str) -> None:
        self.tool("nfscp", "-aT", source, dest, seconds=1800)

    def assert_comes_back(self, url: str) -> None:
        """Leaves out the times of symlinks, which nfs-ganesha ignores."""
        self.copy(url, "back")
        compare = ["rsync", "-aHci", "--dry-run", "--delete", "--omit-link-times", "--modify-window=-1"]
        self.assertEqual(subprocess.check_output([*compare, f"{TREE}/", self.local / "back"], text=True), "")

    def under(self, version: int) -> str:
        return with_options(self.url(f"{self.own}.{version}"), {"version": version})

    def test_under_nfs3(self):
        self.copy(TREE, self.under(3))
        self.assert_comes_back(self.under(3))

    def test_under_nfs4(self):
        self.copy(TREE, self.under(4))
        self.assert_comes_back(self.under(4))

    def test_from_nfs3_to_nfs4(self):
        self.copy(TREE, self.under(3))
        self.copy(self.under(3), self.under(4))
        self.assert_comes_back(self.under(4))
