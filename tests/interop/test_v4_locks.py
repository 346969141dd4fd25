"""What NFSv4 adds to open files: locks, holes and copies on the server. NFSv3 must refuse in words."""
import ctypes
import errno
import os
import random
import re
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_uint64, c_void_p

from harness import BUILD, MIB
from real import VERSION, RealCase

READ, WRITE, CREATE = 4, 8, 16
UNLOCKED, SHARED, EXCLUSIVE, WAIT = 0, 1, 2, 4
SEEK_DATA, SEEK_HOLE = 3, 4
# nfs-ganesha answers SEEK wrongly, so there a copy must notice that and read it all.
FINDS_HOLES = VERSION == 4 and os.environ.get("NFSC_TEST_SERVER") == "knfsd"

lib = ctypes.CDLL(str(BUILD / ".libs/libnfsclient.so"))
lib.nfsc_new.restype = lib.nfsc_open.restype = c_void_p
lib.nfsc_seek.restype = lib.nfsc_copy_range.restype = ctypes.c_int64


class File:
    """An open file, on a client of its own."""

    def __init__(self, case: RealCase, flags: int = READ | WRITE | CREATE) -> None:
        self.client = c_void_p(lib.nfsc_new(case.export.encode(), None, None))
        case.addCleanup(lib.nfsc_free, self.client)
        self.file = c_void_p(lib.nfsc_open(self.client, None, case.own.encode(), flags, 0o644, None))
        case.assertTrue(self.file)
        case.addCleanup(lib.nfsc_abandon, self.file)

    def lock(self, kind: int, size: int = 0, offset: int = 0) -> int:
        return int(lib.nfsc_lock(self.file, kind, c_uint64(size), c_uint64(offset), None))

    def in_the_way(self, kind: int) -> tuple[int, int, int]:
        size, offset = c_uint64(), c_uint64()
        return lib.nfsc_test_lock(self.file, kind, byref(size), byref(offset), None), size.value, offset.value

    def read(self, size: int, offset: int = 0) -> bytes:
        buffer = ctypes.create_string_buffer(size)
        count = lib.nfsc_pread(self.file, buffer, ctypes.c_size_t(size), c_uint64(offset), None)
        assert count >= 0, count
        return buffer.raw[:count]

    def write(self, data: bytes, offset: int = 0) -> None:
        assert lib.nfsc_pwrite(self.file, data, ctypes.c_size_t(len(data)), c_uint64(offset), None) == len(data)

    def seek(self, offset: int, whence: int) -> int:
        return int(lib.nfsc_seek(self.file, ctypes.c_int64(offset), whence, None))


class Copies(RealCase):
    def bytes_received(self, *args: object) -> int:
        said = self.tool("nfscp", "--stats", *args).stderr.decode()
        return sum(map(int, re.findall(r"(\d+) bytes received", said)))

    def test_a_copy_within_the_server(self):
        content = self.put_local("file", 16 * MIB + 1)
        self.tool("nfscp", "file", self.url(self.own))
        # The times of a file that has only just been written cannot show a change.
        time.sleep(0.1)
        received = self.bytes_received(self.url(self.own), self.url(f"{self.own}.copy"))
        self.assertTrue(self.tool("nfscat", self.url(f"{self.own}.copy")).stdout == content)
        if (self.kind, VERSION) == ("knfsd", 4):
            self.assertLess(received, len(content) // 2)

    def test_a_sparse_file(self):
        size = 1 << 40 if FINDS_HOLES else 16 * MIB
        layouts: dict[str, list[int]] = {"ends": [0, size // 2 + 5, size - 9000], "middle": [size // 4], "none": []}
        for name, offsets in layouts.items():
            pieces = {offset: random.Random(offset).randbytes(9000) for offset in offsets}
            with open(self.local / name, "wb") as file:
                file.truncate(size)
                for offset, piece in pieces.items():
                    os.pwrite(file.fileno(), piece, offset)
            self.tool("nfscp", "-p", "--verify", name, self.url(self.own))
            self.assertLess(self.bytes_received("--verify", self.url(self.own), "back"), 256 * MIB)
            self.tool("nfstool", "diff", "--content", name, self.url(self.own))
            with open(self.local / "back", "rb") as back:
                self.assertEqual({offset: os.pread(back.fileno(), 9000, offset) for offset in pieces}, pieces)
            self.assertEqual((self.local / "back").stat().st_size, size)
            self.assertLess((self.local / "back").stat().st_blocks * 512, MIB)


if VERSION == 3:
    class Refusals(RealCase):
        def test_the_library(self):
            file = File(self)
            self.assertEqual([file.lock(SHARED), file.in_the_way(SHARED)[0], file.seek(0, SEEK_DATA)],
                             [-errno.ENOTSUP] * 3)

        def test_the_tool(self):
            said = self.fails(1, "nfstool", "lock", "-o", "version=3", self.url(self.own), "touch", "ran")
            self.assertIn("version=4", said)
            self.assertFalse((self.local / "ran").exists())
else:
    class Library(RealCase):
        def test_ranges(self):
            one, other = File(self), File(self)
            self.assertEqual(one.lock(EXCLUSIVE, 10, 20), 0)
            self.assertEqual(other.in_the_way(SHARED), (EXCLUSIVE, 10, 20))
            self.assertEqual([other.lock(SHARED, 1, at) for at in (19, 20, 29, 30)],
                             [0, -errno.EAGAIN, -errno.EAGAIN, 0])
            self.assertEqual([one.lock(SHARED, 10, 20), other.lock(SHARED), other.lock(UNLOCKED)], [0, 0, 0])
            self.assertEqual(one.in_the_way(EXCLUSIVE)[0], UNLOCKED)
            self.assertEqual([File(self, READ).lock(EXCLUSIVE), one.lock(3)], [-errno.EBADF, -errno.EINVAL])

        def test_a_wait_can_be_cancelled(self):
            one, other = File(self), File(self)
            self.assertEqual(one.lock(EXCLUSIVE), 0)
            timer = threading.Timer(0.2, lib.nfsc_cancel, [other.client])
            timer.start()
            self.assertEqual(other.lock(SHARED | WAIT), -errno.ECANCELED)
            timer.join()

        def test_no_increment_is_lost(self):
            done = threading.Event()

            def count(file: File) -> int:
                made = 0
                while made < 20 or not done.is_set():
                    self.assertEqual(file.lock(EXCLUSIVE | WAIT), 0)
                    file.write(b"%12d" % (int(file.read(12) or 0) + 1))
                    self.assertEqual(file.lock(UNLOCKED), 0)
                    made += 1
                    time.sleep(0.002)
                return made

            with ThreadPoolExecutor() as pool:
                counters = [pool.submit(count, file) for file in (File(self), File(self))]
                try:
                    for _ in range(2 if self.kind == "ganesha" else 0):
                        time.sleep(0.5)
                        subprocess.run([os.environ["NFS_RESTART"], "0.3"], check=True)
                        # This waits out the grace period.
                        self.tool("nfstool", "lock", self.url(self.own), "true")
                finally:
                    done.set()
            self.assertEqual(int(File(self).read(12)), sum(counter.result() for counter in counters))

    class Tool(RealCase):
        def hold(self, *flags: str) -> subprocess.Popen[bytes]:
            holder = self.start("nfstool", "lock", *flags, self.url(self.own), "sh", "-c", "echo held; read end",
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            assert holder.stdout
            self.assertEqual(holder.stdout.readline(), b"held\n")
            return holder

        def test_the_status_is_the_commands(self):
            self.tool("nfstool", "lock", self.url(self.own), "sh", "-c", "echo no >&2; exit 42", status=42)
            self.assertIn("cannot run", self.fails(127, "nfstool", "lock", self.url(self.own), "./missing"))
            self.assertIn("seconds", self.fails(2, "nfstool", "lock", "-w", "soon", self.url(self.own), "true"))

        def test_a_shared_lock_keeps_out_only_exclusive_ones(self):
            self.hold("-s")
            self.tool("nfstool", "lock", "-sn", self.url(self.own), "true")
            for flag in "-n", "-w0.2":
                self.assertIn("holds the lock", self.fails(1, "nfstool", "lock", flag, self.url(self.own), "true"))

        def test_a_signal_ends_the_command_and_frees_the_lock(self):
            holder = self.hold()
            holder.terminate()
            self.assertEqual(holder.wait(60), 128 + signal.SIGTERM)
            self.tool("nfstool", "lock", "-n", self.url(self.own), "true")

        def test_a_lost_lock_ends_the_command(self):
            holder = self.hold()
            holder.send_signal(signal.SIGSTOP)
            self.tool("nfstool", "lock", self.url(self.own), "true", seconds=120)
            holder.send_signal(signal.SIGCONT)
            self.assertIn(holder.wait(60), (1, 5))

if FINDS_HOLES:
    class Holes(RealCase):
        def test_seeking(self):
            file = File(self)
            file.write(b"x" * MIB, MIB)
            file.write(b"x", 8 * MIB)
            self.assertEqual([file.seek(0, SEEK_DATA), file.seek(MIB, SEEK_HOLE), file.seek(9 * MIB, SEEK_DATA)],
                             [MIB, 2 * MIB, -errno.ENXIO])
