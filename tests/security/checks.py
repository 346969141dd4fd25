"""What is asked of every kind of protection."""
import os
import random
import tempfile
from pathlib import Path

from harness import MIB, ToolCase, snapshot

MARKER = b"a marker that only the file holds"


class Checks(ToolCase):
    def assert_round_trip(self, url: str) -> None:
        """A tree goes up to `url`, which must not exist, and comes back the same."""
        top = Path(tempfile.mkdtemp(dir=self.local))
        (top / "tree/deep").mkdir(parents=True)
        for size in [*range(60), 65537, 3 * MIB + 1]:
            (top / f"tree/deep/{size}").write_bytes(random.Random(size).randbytes(size))
        (top / "tree/link").symlink_to("deep/1")
        self.tool("nfscp", "-r", "-T", top / "tree", url)
        self.tool("nfscp", "-r", "-T", url, top / "back")
        self.assertTrue(snapshot(top / "back") == snapshot(top / "tree"), "the trees differ")

    def send_marker(self, url: str) -> None:
        """Writes MARKER to a file, and reads it back."""
        self.tool("nfscp", "-", url, stdin=MARKER)
        self.assertEqual(self.tool("nfscat", url).stdout, MARKER)

    def assert_refused(self, url: str, cause: str, remedy: str, env: dict[str, str] | None = None) -> None:
        """Both nfsls and nfstool diagnose exit 4, and match these two patterns."""
        for command in ["nfsls"], ["nfstool", "diagnose"]:
            done = self.tool(command[0], *command[1:], url, status=4, env=env)
            self.assertRegex(os.fsdecode(done.stdout + done.stderr), f"(?s){cause}.*{remedy}")
