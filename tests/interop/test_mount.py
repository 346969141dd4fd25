"""nfsmount on real servers. workloads.py has the longer runs."""
import contextlib
import errno
import fcntl
import os
import signal
import sqlite3
import struct
import subprocess
import sys
from pathlib import Path

from harness import MIB, SOURCE
from mounted import Mount
from real import VERSION, RealCase
from waiting import wait_until

COUNTING = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1], timeout=120, isolation_level=None)
for _ in range(25):
    database.execute("begin immediate")
    database.execute("insert into numbers select count(*) from numbers")
    database.execute("commit")
"""


class MountCase(RealCase):
    def setUp(self):
        super().setUp()
        self.tool("nfstool", "mkdir", self.url(self.own))
        self.root = self.mount()

    def mount(self, *arguments: str) -> Path:
        return Mount(self, self.url(self.own), *arguments).path

    def shell(self, script: str) -> str:
        done = subprocess.run(["bash", "-ec", script], cwd=self.local, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout


class Programs(MountCase):
    def test_rsync_and_git(self):
        self.shell(f"""
            cp -a {SOURCE}/docs {SOURCE}/man . && ln docs/recipes.md linked && ln -s docs symlink
            git init -q && git add . && git -c user.name=a -c user.email=a@example.org commit -qm first
            rsync -aH --omit-link-times . {self.root}/copy
            git clone -q --no-hardlinks . {self.root}/clone && cd {self.root}/clone && git gc -q && git fsck""")
        self.assertEqual(self.shell(f"rsync -aHnic --omit-link-times --delete . {self.mount()}/copy"), "")

    def test_a_write_by_another_user_clears_the_set_id_bits(self):
        file = self.mount("-o", "allow_other") / "file"
        for script in "echo x >>$0", "echo x >$0":
            file.touch()
            file.chmod(0o6777)
            subprocess.run(["sh", "-c", script, file], user=4242, group=4242, extra_groups=[], cwd="/", check=True)
            self.assertEqual((file.stat().st_mode & 0o7777, file.read_text()), (0o777, "x\n"))

    def test_a_write_past_the_largest_size_fails_alone(self):
        with open(self.root / "file", "w+b", buffering=0) as file:
            file.write(b"before")
            with contextlib.suppress(OSError):
                os.pwrite(file.fileno(), b"x", 2 ** 62)
            os.pwrite(file.fileno(), b"far", 2 ** 33)
            self.assertEqual(os.pread(file.fileno(), 3, 2 ** 33), b"far")
            file.truncate(6)
            file.write(b", after")
        self.assertEqual((self.root / "file").read_bytes(), b"before, after")

    def test_holes_are_never_wrong(self):
        with open(self.root / "sparse", "wb") as file:
            file.truncate(64 * MIB)
            os.pwrite(file.fileno(), b"data" * 1024, 32 * MIB)
        with open(self.root / "sparse", "rb") as file:
            start = os.lseek(file.fileno(), 0, os.SEEK_DATA)
            end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
        exact = (32 * MIB, 32 * MIB + 4096)
        self.assertIn((start, end), [exact] if (self.kind, VERSION) == ("knfsd", 4) else [exact, (0, 64 * MIB)])
        self.shell(f"cp {self.root}/sparse {self.root}/copy; cp {self.root}/copy back; cmp {self.root}/sparse back")


if VERSION == 4:
    class Locks(MountCase):
        def test_two_mounts_update_one_database(self):
            with sqlite3.connect(self.root / "database") as database:
                database.execute("create table numbers (n)")
            workers = [subprocess.Popen([sys.executable, "-c", COUNTING, root / "database"])
                       for root in (self.root, self.mount())]
            self.assertEqual([worker.wait() for worker in workers], [0, 0])
            self.assertEqual([n for n, in database.execute("select n from numbers")], list(range(50)))
            self.assertEqual(database.execute("pragma integrity_check").fetchall(), [("ok",)])
            database.close()

        def test_fcntl_locks_are_the_servers_and_end_with_any_close(self):
            with open(self.root / "file", "w+b") as mine, open(self.mount() / "file", "r+b") as theirs:
                fcntl.lockf(mine, fcntl.LOCK_EX, 10, 5)
                fcntl.lockf(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB, 5, 0)
                self.assertRaises(BlockingIOError, fcntl.lockf, theirs, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, 14)
                found = fcntl.fcntl(theirs, fcntl.F_GETLK, struct.pack("hhqqi", fcntl.F_RDLCK, 0, 0, 0, 0))
                self.assertEqual(struct.unpack("hhqqi", found)[:4], (fcntl.F_WRLCK, 0, 5, 10))
                with open(self.root / "file", "rb") as second:
                    fcntl.lockf(second, fcntl.LOCK_SH | fcntl.LOCK_NB, 1, 5)
                fcntl.lockf(theirs, fcntl.LOCK_EX | fcntl.LOCK_NB)

        def test_flock_lasts_as_long_as_the_open_file_and_a_signal_ends_a_wait(self):
            (self.root / "file").touch()
            other = self.mount() / "file"
            with open(self.root / "file", "rb") as mine:
                fcntl.flock(mine, fcntl.LOCK_EX)
                os.close(os.dup(mine.fileno()))
                self.assertEqual(subprocess.run(["flock", "-w", "0.3", other, "true"]).returncode, 1)
                with subprocess.Popen(["flock", other, "true"]) as killed:
                    wait_until(Path(f"/proc/{killed.pid}/fd/3").is_symlink)
                    killed.kill()
                self.assertEqual(killed.returncode, -signal.SIGKILL)
                waiter = subprocess.Popen(["flock", other, "true"])
            self.assertEqual(waiter.wait(30), 0)
            for _ in range(20):
                with open(self.root / "file", "wb") as again:
                    fcntl.flock(again, fcntl.LOCK_EX | (fcntl.LOCK_NB if _ else 0))

    class Extras(MountCase):
        def test_space_is_reserved_and_given_back(self):
            (self.root / "file").write_bytes(b"x" * 3 * 4096)
            self.shell(f"fallocate -l 1M {self.root}/file; fallocate -p -o 4096 -l 4096 {self.root}/file")
            self.assertEqual((self.root / "file").read_bytes(),
                             (b"x" * 4096 + bytes(4096) + b"x" * 4096).ljust(MIB, b"\0"))

        def test_extended_attributes(self):
            file = self.root / "file"
            file.touch()
            if self.kind == "ganesha":
                with self.assertRaises(OSError) as caught:
                    os.setxattr(file, "user.a", b"1")
                return self.assertEqual(caught.exception.errno, errno.ENOTSUP)
            os.setxattr(file, "user.a", b"1" * 300, os.XATTR_CREATE)
            self.assertRaises(FileExistsError, os.setxattr, file, "user.a", b"2", os.XATTR_CREATE)
            self.assertRaisesRegex(OSError, "No data", os.setxattr, file, "user.b", b"2", os.XATTR_REPLACE)
            self.assertEqual((os.listxattr(file), os.getxattr(file, "user.a")), (["user.a"], b"1" * 300))
            os.removexattr(file, "user.a")
            self.assertEqual(os.listxattr(file), [])
