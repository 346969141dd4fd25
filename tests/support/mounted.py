"""Mounts for tests. They need /dev/fuse, and root or fusermount3."""
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

from harness import ToolCase
from waiting import wait_until

# A mount that hangs is killed after so many seconds, which fails the calls that wait for it.
LIFE_MAX = 180


def mount_line(path: Path) -> str:
    """Its line in the table of mounts, or "". That never asks the mount."""
    return next((line for line in Path("/proc/self/mounts").read_text().splitlines() if f" {path} " in line), "")


def clear_away(path: Path) -> None:
    if mount_line(path):
        subprocess.run(["fusermount3", "-uz", path], check=True)


class Mount:
    """nfsmount in the foreground. It must exit with 0 at the end of the case, unless the case ends it."""

    def __init__(self, case: ToolCase, url: str, *arguments: object, life: float = LIFE_MAX) -> None:
        self.case = case
        self.path = Path(tempfile.mkdtemp(prefix="mount.", dir=case.work))
        self.log = self.path.with_name(f"{self.path.name}.log")
        case.addCleanup(clear_away, self.path)
        with open(self.log, "wb") as log:
            self.process = case.start("nfsmount", "-f", *arguments, url, self.path, stderr=log)
        timer = threading.Timer(life, self.process.kill)
        timer.start()
        case.addCleanup(timer.cancel)
        case.addCleanup(self._end_unless_ended)
        wait_until(lambda: mount_line(self.path) or self.process.poll() is not None)
        case.assertIsNone(self.process.poll(), self.said())

    def said(self) -> str:
        return self.log.read_text(errors="replace")

    def await_end(self, status: int = 0) -> None:
        self.case.assertEqual(self.process.wait(60), status, self.said())
        self.case.assertNotRegex(self.said(), r"Sanitizer|runtime error:")
        self.case.assertFalse(mount_line(self.path))

    def end(self, status: int = 0) -> None:
        self.process.send_signal(signal.SIGTERM)
        self.await_end(status)

    def _end_unless_ended(self) -> None:
        if self.process.returncode is None:
            self.end()
