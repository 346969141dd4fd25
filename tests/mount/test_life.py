"""nfsmount: how it starts, its options, and how it ends."""
import errno
import mmap
import os
import subprocess
from pathlib import Path

from harness import BUILD, Case
from mounted import Mount, clear_away, mount_line
from waiting import wait_until


class Starting(Case):
    def setUp(self):
        super().setUp()
        self.addCleanup(clear_away, self.local)

    def test_it_returns_with_the_mount_made_and_the_terminal_left(self):
        self.put("file", b"hello")
        self.tool("nfsmount", self.url(), ".")
        self.assertEqual((self.local / "file").read_bytes(), b"hello")
        self.assertRegex(mount_line(self.local), r"^nfs://\S+ \S+ fuse\.nfsmount rw,nosuid,nodev")
        subprocess.run(["fusermount3", "-u", self.local], check=True)
        self.assertFalse(mount_line(self.local))

    def test_a_failure_has_the_usual_message_and_status(self):
        self.put("file")
        (self.remote / "private").mkdir(0o700)
        for status, words, url in ((3, "No such file", self.url("absent")),
                                   (3, "the server exports", self.url(export="/absent")),
                                   (4, "denied", self.url("private/below", uid=4242)),
                                   (2, "unknown option", self.url(colour="red")),
                                   (1, "Not a directory", self.url("file"))):
            self.assertIn(words, self.fails(status, "nfsmount", url, self.local))
        self.assertIn("no answer", self.fails(5, "nfsmount", "--timeout", 1, self.url(), ".", fault="nfs drop=call"))
        self.assertIn("make the directory first", self.fails(3, "nfsmount", self.url(), "absent"))
        self.assertFalse(mount_line(self.local))

    def test_mistakes_on_the_command_line(self):
        for words, arguments in (("give a location", [self.url()]),
                                 ("number of seconds", ["-o", "actimeo=soon", self.url(), "."]),
                                 ("unknown option", ["-o", "ro,bogus", self.url(), "."]),
                                 ("Kerberos", ["-o", "allow_other,sec=krb5p", self.url(), "."]),
                                 ("Kerberos", ["-o", "allow_other", "nfs://ann@127.0.0.1/export", "."]),
                                 ("calling user", ["-o", "allow_other", self.url(uid=7), "."])):
            self.assertIn(words, self.fails(2, "nfsmount", *arguments))

    def test_the_line_of_an_fstab(self):
        """mount.fuse3 adds dev and suid by itself."""
        if os.geteuid() != 0:
            self.skipTest("mount(8) needs root")
        self.put("file", b"hello")
        # The type fuse.nfsmount comes to the same, but only for a tool that is installed.
        (self.work / "fstab").write_text(f"{BUILD}/nfsmount#127.0.0.1:/export {self.local} fuse3 "
                                         f"defaults,_netdev,nofail,x-systemd.automount,ro,{self.options} 0 0\n")
        subprocess.run(["mount", "--fstab", self.work / "fstab", self.local], check=True)
        self.assertEqual((self.local / "file").read_bytes(), b"hello")
        self.assertIn(" ro,nosuid,nodev", mount_line(self.local))
        subprocess.run(["umount", self.local], check=True)

    def test_read_only(self):
        self.put("file")
        for option in "ro", "readonly":
            with self.assertRaises(OSError) as caught:
                (Mount(self, self.url(), "-o", option).path / "file").write_bytes(b"x")
            self.assertEqual(caught.exception.errno, errno.EROFS)

    def test_the_directory_above_the_exports(self):
        self.put("file", b"hello")
        root = Mount(self, self.url(export="/")).path
        self.assertLessEqual({"export", "readonly"}, set(os.listdir(root)))
        self.assertEqual((root / "readonly/file").read_bytes(), b"hello")
        os.statvfs(root)


class Ending(Case):
    def hold(self, path: Path) -> int:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT)
        self.addCleanup(os.closerange, descriptor, descriptor + 1)  # which ignores the failure
        return descriptor

    def test_a_signal_flushes_what_is_open_or_mapped_and_removes_nfs_names(self):
        self.put("mapped", bytes(8192))
        self.put("removed")
        mount = Mount(self, self.url())
        os.write(self.hold(mount.path / "open"), b"written")
        self.hold(mount.path / "removed")
        (mount.path / "removed").unlink()
        with mmap.mmap(self.hold(mount.path / "mapped"), 8192) as mapping:
            mapping[4096:4100] = b"page"
            mount.end()
        self.server.now("lose")
        self.assertEqual(sorted(os.listdir(self.remote)), ["mapped", "open"])
        self.assertEqual((self.remote / "open").read_bytes(), b"written")
        self.assertEqual((self.remote / "mapped").read_bytes()[4096:4100], b"page")

    def test_unmounting_ends_it(self):
        mount = Mount(self, self.url(), "--stats")
        subprocess.run(["fusermount3", "-u", mount.path], check=True)
        mount.await_end()
        self.assertRegex(mount.said(), r"\d+ calls")

    def test_a_write_that_fails_at_the_end_is_its_status(self):
        mount = Mount(self, self.url())
        self.server.fault("WRITE status=NOSPC")
        os.write(self.hold(mount.path / "open"), b"written")
        mount.end(8)
        self.assertIn("No space", mount.said())

    def test_a_dead_mount_is_explained(self):
        mount = Mount(self, self.url(), "-o", "actimeo=0")
        mount.process.kill()
        wait_until(lambda: mount.process.poll() is not None)
        self.assertIn("fusermount3 -u", self.fails(1, "nfsmount", self.url(), mount.path))
