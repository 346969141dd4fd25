"""nfsmount: consistency, caches, and files that are removed while they are open."""
import errno
import fcntl
import os
import shutil
import subprocess
import threading
from collections.abc import Callable

from harness import MIB, Case
from mounted import Mount
from waiting import wait_until


class MountCase(Case):
    options_for_mount = "actimeo=600"

    def setUp(self):
        super().setUp()
        self.mount = Mount(self, self.url(), "-o", self.options_for_mount)
        self.root = self.mount.path

    def assert_fails(self, code: int, function: Callable[..., object], *arguments: object) -> None:
        with self.assertRaises(OSError) as caught:
            function(*arguments)
        self.assertEqual(errno.errorcode[caught.exception.errno], errno.errorcode[code])


class Consistency(MountCase):
    def test_an_open_sees_what_another_client_has_closed(self):
        for content in b"first", b"a longer second", b"3rd", b"4th":
            self.put("file", content)
            self.assertEqual((self.root / "file").read_bytes(), content)

    def test_an_open_finds_the_file_that_has_the_name_now(self):
        for number in range(3):
            self.put("new", b"%d" % number)
            if number:
                (self.remote / "file").rename(self.remote / f"backup{number}")
            (self.remote / "new").rename(self.remote / "file")
            self.assertEqual((self.root / "file").read_bytes(), b"%d" % number)
        (self.remote / "file").unlink()
        self.assert_fails(errno.ENOENT, (self.root / "file").read_bytes)

    def test_an_append_goes_after_what_another_client_has_added(self):
        with open(self.root / "log", "a+b", buffering=0) as log:
            log.write(b"a")
            os.fsync(log.fileno())
            with open(self.remote / "log", "ab") as other:
                other.write(b"bbb")
            log.write(b"c")
            wait_until(lambda: os.pread(log.fileno(), 9, 0) == b"abbbc")
        self.assertEqual((self.remote / "log").read_bytes(), b"abbbc")

    def test_close_means_stable(self):
        data = self.put_local("file", 3 * MIB + 1)
        self.server.fault("COMMIT nth=1 restart")
        shutil.copy(self.local / "file", self.root / "file")
        self.server.now("lose")
        self.assertTrue((self.remote / "file").read_bytes() == data)

    def test_close_and_fsync_report_a_failed_write(self):
        self.server.fault("WRITE status=DQUOT")
        for finish in os.close, os.fsync:
            descriptor = os.open(self.root / "file", os.O_WRONLY | os.O_CREAT)
            os.write(descriptor, b"x")
            self.assert_fails(errno.EDQUOT, finish, descriptor)
        self.assertIn("quota", self.mount.said())
        # The mount hears of a close only later, so its status is certain only while a file is open.
        self.mount.end(8)
        os.closerange(descriptor, descriptor + 1)

    def test_a_program_runs_from_the_mount(self):
        shutil.copy("/bin/echo", self.root / "echo")
        self.assertEqual(subprocess.check_output([self.root / "echo", "hello"]), b"hello\n")

    def test_files_of_two_file_systems_have_different_numbers(self):
        self.put("one")
        self.put("child/two")
        self.server.fault("nfs fileid=7 name=one", "nfs fileid=7 name=two", "nfs fsid=99 name=child")
        self.assertFalse((self.root / "one").samefile(self.root / "child/two"))

    def test_no_lock_seems_to_hold_under_nfs3(self):
        with open(self.root / "file", "wb") as file:
            self.assert_fails(errno.ENOLCK, fcntl.lockf, file, fcntl.LOCK_EX)
            self.assert_fails(errno.ENOLCK, fcntl.flock, file, fcntl.LOCK_EX)
        self.assertIn("nolock", self.mount.said())
        local = Mount(self, self.url(), "-o", "nolock").path / "file"
        with open(local, "wb") as one, open(local, "wb") as other:
            fcntl.lockf(one, fcntl.LOCK_EX)
            fcntl.flock(one, fcntl.LOCK_EX)
            self.assert_fails(errno.EAGAIN, fcntl.flock, other, fcntl.LOCK_EX | fcntl.LOCK_NB)

    def test_what_nfs3_lacks(self):
        self.put("file", 100)
        self.assert_fails(errno.ENOTSUP, os.setxattr, self.root / "file", "user.a", b"")
        with open(self.root / "file", "rb") as source, open(self.root / "copy", "wb") as copy:
            self.assertEqual(os.lseek(source.fileno(), 0, os.SEEK_HOLE), 100)
            self.assertEqual(os.copy_file_range(source.fileno(), copy.fileno(), 999, 0, 0), 100)
        self.assertEqual((self.remote / "copy").read_bytes(), (self.remote / "file").read_bytes())


class Caches(MountCase):
    def test_a_long_listing_makes_no_call_for_each_file(self):
        for number in range(2000):
            self.put(f"many/{number}")
        self.assertEqual(len(subprocess.check_output(["ls", "-l", self.root / "many"]).splitlines()), 2001)
        self.assertLess(len(self.server.calls("nfs", "acl")), 30)

    def test_attributes_are_cached_for_the_stated_time(self):
        self.put("file", 1)
        brief = Mount(self, self.url()).path
        self.assertEqual([(root / "file").stat().st_size for root in (self.root, brief)], [1, 1])
        self.put("file", 2)
        wait_until(lambda: (brief / "file").stat().st_size == 2)
        self.assertEqual((self.root / "file").stat().st_size, 1)

    def test_a_listing_that_is_older_undoes_no_change(self):
        names = [str(number) for number in range(9000)]
        for name in names:
            self.put(name)
        with os.scandir(self.root) as listing:
            next(listing)
            for name in names[::300]:
                (self.root / name).write_bytes(b"x")
            list(listing)
        self.assertEqual({(self.root / name).stat().st_size for name in names[::300]}, {1})
        with os.scandir(self.root) as listing:
            next(listing)
            for name in names[::300]:
                (self.root / name).unlink()
            list(listing)
        self.assertEqual([name for name in names[::300] if (self.root / name).exists()], [])

    def test_a_directory_is_read_afresh_from_its_start(self):
        descriptor = os.open(self.root, os.O_RDONLY)
        self.addCleanup(os.close, descriptor)
        (self.root / "a").touch()
        self.assertEqual(os.listdir(descriptor), ["a"])
        self.put("b")
        self.assertEqual(sorted(os.listdir(descriptor)), ["a", "b"])


class Removal(MountCase):
    def test_an_open_file_outlasts_its_removal_or_replacement(self):
        def unlink() -> None:
            (self.root / "file").unlink()

        def replace() -> None:
            (self.root / "new").write_bytes(b"new")
            (self.root / "new").rename(self.root / "file")

        for fault in None, "LINK status=NOTSUPP":
            self.server.fault(*filter(None, [fault]))
            for remove, left in (unlink, []), (replace, ["file"]):
                with open(self.root / "file", "w+b", buffering=0) as file:
                    file.write(b"old")
                    remove()
                    [hidden] = set(os.listdir(self.root)) - {"file"}
                    self.assertRegex(hidden, r"^\.nfs[0-9a-f]+$")
                    self.assert_fails(errno.EBUSY, (self.root / hidden).unlink)
                    file.write(b" and more")
                    self.assertEqual(os.fstat(file.fileno()).st_nlink, 0)
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
                    self.assertEqual(os.pread(file.fileno(), 99, 0), b"old and more")
                wait_until(lambda: os.listdir(self.remote) == left)

    def test_a_rename_that_fails_leaves_the_open_file_its_name(self):
        self.put("new")
        self.put("file", b"old")
        self.server.fault("RENAME name=new status=ACCES")
        with open(self.root / "file", "rb"):
            for fault in None, "LINK status=NOTSUPP":
                self.server.fault(*filter(None, [fault]))
                self.assert_fails(errno.EACCES, (self.root / "new").rename, self.root / "file")
                self.assertEqual(sorted(os.listdir(self.remote)), ["file", "new"])

    def test_a_directory_can_go_as_soon_as_its_files_are_closed(self):
        for number in range(100):
            (self.root / "directory").mkdir()
            with open(self.root / "directory/file", "wb"):
                if number % 2:
                    (self.root / "directory/file").unlink()
            (self.root / "directory/file").unlink(missing_ok=True)
            (self.root / "directory").rmdir()

    def test_readers_always_find_a_file_that_is_being_replaced(self):
        def replace() -> None:
            for number in range(200):
                (self.root / "new").write_bytes(b"%03d" % number)
                (self.root / "new").rename(self.root / "file")

        self.put("file", b"000")
        writer = threading.Thread(target=replace)
        writer.start()
        self.addCleanup(writer.join)
        while writer.is_alive():
            self.assertRegex((self.root / "file").read_bytes(), rb"^\d{3}$")
        wait_until(lambda: os.listdir(self.remote) == ["file"])
        self.assertEqual((self.root / "file").read_bytes(), b"199")
