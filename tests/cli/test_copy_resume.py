"""nfscp --resume skips only what is known to be stored."""
import contextlib
import hashlib
import itertools
import os
import re
import signal
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path

from copying import DIRECTIONS, CopyCase, partials, write
from harness import MIB, differing, snapshot
from waiting import wait_until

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
        self.assertEqual(differing(snapshot(dest), snapshot(source)), [])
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

    def test_later_run_takes_over(self):
        """The earlier one must not publish what the later one has cut off, nor remove the later one's files."""
        for direction, progressed in itertools.product(("down", "up"), (False, True)):
            with self.subTest(direction=direction, progressed=progressed):
                source, dest, a, b = self.ends(direction, str(progressed))
                write(source, {"file": os.urandom(SIZE)})
                dest.mkdir()
                if progressed:
                    self.interrupt(dest, f"{a}/file", b)
                earlier = self.stopped_run(dest, 2 * MIB, f"{a}/file", b)
                later = self.stopped_run(dest, 0, f"{a}/file", b)
                earlier.send_signal(signal.SIGCONT)
                self.assertIn(b"another run", earlier.communicate()[1])
                self.assertEqual((earlier.returncode, (dest / "file").exists()), (1, False))
                later.send_signal(signal.SIGCONT)
                self.assertEqual((later.communicate()[1], later.returncode), (b"", 0))
                self.assertEqual(differing(snapshot(dest), snapshot(source)), [])

    def test_later_run_starts_while_the_earlier_one_publishes(self):
        source, dest, a, b = self.ends("up")
        write(source, {"file": os.urandom(SIZE)})
        dest.mkdir()
        self.server.fault("RENAME nth=1 hold=2000")
        earlier = self.start("nfscp", "-o", self.options, "--resume", f"{a}/file", b, stderr=subprocess.PIPE)
        wait_until(lambda: self.server.hits()[0])
        later = self.start("nfscp", "-o", self.options, "--resume", "--limit-rate=100K", f"{a}/file", b,
                           stderr=subprocess.PIPE)
        complaint = earlier.communicate()[1]
        later.kill()
        if earlier.returncode == 0:
            self.assertTrue((dest / "file").read_bytes() == (source / "file").read_bytes(), "a part was published")
        else:
            self.assertIn(b"another run", complaint)
            self.assertFalse((dest / "file").exists())

    def test_progress_outlasts_a_failure_to_publish(self):
        source, dest, a, b = self.interrupted("up")
        self.fails(1, "nfscp", "-o", self.options, "--resume", a, b, fault="RENAME nth=2 status=IO")
        self.assertEqual(sorted(path.suffix for path in dest.iterdir()), [".part", ".state"])
        self.assertLess(self.finish(source, dest, a, b), SIZE)

    def stopped_run(self, dest: Path, size: int, *operands: str) -> subprocess.Popen[bytes]:
        """Stops it once it has written its own state, and the partial file has that size."""
        def state() -> bytes:
            with contextlib.suppress(FileNotFoundError):
                return b"".join(path.read_bytes() for path in dest.glob("*.state"))
            return b""

        old = state()
        tool = self.start("nfscp", "-o", self.options, "--resume", "--limit-rate=2M", *operands, stderr=subprocess.PIPE)
        wait_until(lambda: state() not in (old, b"") and partials(dest, size))
        tool.send_signal(signal.SIGSTOP)
        return tool


class StoredFormat(CopyCase):
    """These are the bytes that release 1.0 writes. Every later one must go on from them, so they never change."""

    NAME = ".nfscp-0bf90391127ded75"
    STATE = (b"nfscp-resume 1\n"
             b"source 31f6ac12d4211b05 81985529216486895 4194304 1500000000.123456789 4000000000.000000001\n"
             b"partial 7\n"
             b"stored 00000000000003145728\n"
             b"run fedcba9876543210\n"
             b"check ca140755735f738d\n")

    def setUp(self) -> None:
        super().setUp()
        self.data = self.put("file", SIZE)
        attributes = struct.pack(">5I2Q2I2Q6I", 1, 0o644, 1, 0, 0, SIZE, SIZE, 0, 0, 1, 0x0123456789abcdef,
                                 0, 0, 1_500_000_000, 123_456_789, 4_000_000_000, 1)
        self.server.fault("nfs bare", f"GETATTR name=file results=00000000{attributes.hex()}")
        self.dest = self.directory("dest")
        other = self.another_server(self.dest, "--fault=nfs fileid=7")
        self.operands = self.url("file"), self.url("copy", server=other)

    def test_is_read(self):
        """What was stored differs from the source here, to show that it is not copied again."""
        write(self.dest, {f"{self.NAME}.state": self.STATE, f"{self.NAME}.part": b"s" * 3 * MIB + b"unsure"})
        self.assertEqual(self.records("--resume", *self.operands)[-1]["bytes"], MIB)
        self.assertEqual(differing(snapshot(self.dest), {"copy": b"s" * 3 * MIB + self.data[3 * MIB:]}), [])

    def test_is_written(self):
        self.server.fault("READ from=3M status=IO")
        self.copy("--resume", "-o", "rsize=64K", *self.operands, status=1)
        same = self.STATE.split(b"run ")[0]
        self.assertRegex((self.dest / f"{self.NAME}.state").read_bytes(),
                         b"^" + re.escape(same) + rb"run [0-9a-f]{16}\ncheck [0-9a-f]{16}\n\Z")
