"""nfscp --resume skips only what is known to be stored."""
import hashlib
import os
import signal
from collections.abc import Callable
from pathlib import Path

from copying import DIRECTIONS, CopyCase, partials, wait_until, write
from harness import MIB, snapshot

SIZE = 4 * MIB


class Resume(CopyCase):
    def interrupted(self, direction: str = "down") -> tuple[Path, Path, str, str]:
        source, dest, a, b = self.ends(direction)
        write(source, {"file": os.urandom(SIZE)})
        self.interrupt(dest, f"{a}/file", b)
        return source, dest, f"{a}/file", b

    def interrupt(self, dest: Path, a: str, b: str) -> None:
        dest.mkdir(exist_ok=True)
        (dest / "file").unlink(missing_ok=True)
        tool = self.start("nfscp", "-o", self.options, "--resume", "--limit-rate=3M", a, b)
        wait_until(lambda: partials(dest, MIB // 4))
        tool.send_signal(signal.SIGINT)
        self.assertEqual(tool.wait(), -signal.SIGINT)
        self.assertEqual(sorted(path.suffix for path in dest.iterdir()), [".part", ".state"])

    def finish(self, source: Path, dest: Path, *args: str) -> int:
        """Gives the bytes that were copied."""
        summary = self.records("--resume", *args)[-1]
        self.assertTrue(snapshot(dest) == snapshot(source), os.listdir(dest))
        return int(summary["bytes"])

    def test_goes_on_after_a_signal(self):
        for direction in DIRECTIONS:
            self.assertLess(self.finish(*self.interrupted(direction)), SIZE)

    def test_goes_on_from_the_last_record_after_a_kill(self):
        source, dest, a, b = self.ends("up")
        write(source, {"file": os.urandom(MIB) * 40})
        self.server.fault("WRITE from=36M drop=call")
        tool = self.start("nfscp", "-o", self.options, "-r", "--resume", f"{a}/.", b)
        wait_until(lambda: partials(dest, 35 * MIB))
        tool.kill()
        tool.wait()
        self.server.clear()
        self.server.now("restart")
        self.assertEqual(self.finish(source, dest, "-r", f"{a}/.", b), 8 * MIB)

    def test_goes_on_after_a_failure(self):
        self.put("file", SIZE)
        self.copy("--resume", self.url("file"), ".", fault="READ from=2M status=IO", status=1)
        self.assertLess(self.finish(self.remote, self.local, self.url("file"), "."), SIZE)

    def test_starts_again_unless_all_is_as_it_was(self):
        def edit(pattern: str, old: bytes, new: bytes) -> None:
            path = next(dest.glob(pattern))
            self.assertIn(old, path.read_bytes())
            path.write_bytes(path.read_bytes().replace(old, new))

        def change_source_but_not_its_time() -> None:
            before = (source / "file").stat()
            write(source, {"file": os.urandom(SIZE)})
            os.utime(source / "file", ns=(before.st_atime_ns, before.st_mtime_ns))

        def replace_partial() -> None:
            write(dest, {"other": bytes(SIZE)})
            (dest / "other").replace(next(dest.glob("*.part")))

        source, dest, a, b = self.ends("down")
        write(source, {"file": os.urandom(SIZE)})
        spoilers: list[Callable[[], object]] = [
            lambda: edit("*.state", b"nfscp-resume 1", b"nfscp-resume 2"),
            lambda: edit("*.state", b"\nstored 0", b"\nstored "),
            lambda: next(dest.glob("*.state")).write_bytes(os.urandom(5000)),
            lambda: next(dest.glob("*.state")).unlink(),
            lambda: os.truncate(next(dest.glob("*.part")), 1000),
            replace_partial, change_source_but_not_its_time]
        for spoil in spoilers:
            self.interrupt(dest, f"{a}/file", b)
            spoil()
            self.assertEqual(self.finish(source, dest, f"{a}/file", b), SIZE)

    def test_digests_cover_the_part_that_was_skipped(self):
        source, dest, a, b = self.interrupted()
        expect = "--expect=md5:" + hashlib.md5((source / "file").read_bytes()).hexdigest()
        for flag in expect, "--verify":
            self.assertLess(self.finish(source, dest, flag, a, b), SIZE)
            self.interrupt(dest, a, b)
            with open(next(dest.glob("*.part")), "r+b") as partial:
                partial.write(b"rotten")
            self.copy("--resume", flag, a, b, status=6)
            self.assertEqual(snapshot(dest), {})
            self.interrupt(dest, a, b)
