"""nfsclient.Client, beside the os module."""
import errno
import logging
import os
import pickle
from pathlib import PurePosixPath
from typing import Any

import nfsclient
from harness import Case, archive
from waiting import wait_until


class Operations(Case):
    def setUp(self):
        super().setUp()
        self.nfs = nfsclient.Client(self.url())
        self.addCleanup(self.nfs.close)

    def test_each_operation_does_what_the_os_module_does(self):
        self.put("file", self.put_local("file", b"x"))
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.local)
        steps: list[tuple[Any, ...]] = [
            ("mkdir", "d", 0o750), ("mkdir", "d"), ("mkdir", "x/y"), ("makedirs", "a/b/c"), ("makedirs", "a/b"),
            ("makedirs", "a/b", 0o777, True), ("makedirs", "file", 0o777, True), ("symlink", "file", "link"),
            ("readlink", "link"), ("readlink", b"link"), ("readlink", "file"), ("link", "file", "d/hard"),
            ("link", "file", "link"), ("rename", "d/hard", PurePosixPath("a/moved")), ("rename", "absent", "b"),
            ("chmod", "link", 0o600), ("chown", "file", -1, os.getgid()), ("rmdir", "a"), ("rmdir", "a/b/c"),
            ("remove", "a"), ("remove", "link"), ("remove", ""), ("rmdir", ""), ("listdir", "file"),
            ("listdir", b"a/b"), ("stat", "nul\0"), ("utime", "file", (1.5, 1e9 + 0.25)),
            *(("utime", path, (5, 6)) for path in ("a", "a/b", "d", "."))]
        for name, *arguments in steps:
            results = []
            for module in os, self.nfs:
                try:
                    results.append(getattr(module, name)(*arguments))
                except OSError as error:
                    results.append((type(error), error.errno, error.filename if name != "symlink" else None))
                except ValueError:
                    results.append(ValueError)
            self.assertEqual(results[1], results[0], (name, arguments))
        self.assertEqual(archive(self.remote), archive(self.local))
        here, there = os.stat(self.remote / "file"), self.nfs.stat("file")
        for field in "mode ino nlink uid gid size mtime mtime_ns atime_ns ctime_ns blocks".split():
            self.assertEqual(getattr(there, f"st_{field}"), getattr(here, f"st_{field}"), field)

    def test_any_name_survives_a_round_trip(self):
        names = [b"\xff\xfe", "é ü".encode(), b"a*?[%41#", b"line\nbreak"]
        for name in names:
            self.nfs.open(name, "x").close()
        self.assertEqual(sorted(self.nfs.listdir(b".")), sorted(names))
        for entry in self.nfs.scandir():
            self.nfs.remove(entry.path)
        self.assertEqual(os.listdir(self.remote), [])

    def test_scandir_walk_and_glob(self):
        for name in "logs/a.gz", "logs/b.txt", "logs/old/c.gz", *(f"many/{number}" for number in range(2500)):
            self.put(name, b"123")
        (self.remote / "logs/link").symlink_to("old")
        with self.nfs.scandir("logs") as entries:
            found = {e.name: (e.path, e.is_dir(), e.is_file(), e.is_symlink()) for e in entries}
        self.assertEqual(found["link"], ("logs/link", True, False, True))
        self.assertEqual(found["a.gz"], ("logs/a.gz", False, True, False))
        self.assertEqual([(e.path, e.stat().st_size) for e in self.nfs.walk("logs", include=["*.gz"], sort=True)],
                         [("logs/a.gz", 3), ("logs/old/c.gz", 3)])
        self.assertEqual([e.path for e in self.nfs.walk(exclude="many", max_depth=1)], ["logs"])
        self.assertEqual(len({e.inode() for e in self.nfs.walk(b"many")}), 2500)
        self.assertEqual(self.nfs.glob("logs/*/*.gz"), ["logs/link/c.gz", "logs/old/c.gz"])
        self.assertEqual(self.nfs.glob("*.none"), [])

    def test_a_walk_hides_no_failure(self):
        self.put("locked/file")
        self.put("open/file")
        self.server.fault("LIST name=locked status=ACCES")
        self.assertRaises(PermissionError, list, self.nfs.walk())
        failures: list[OSError] = []
        self.assertIn("open/file", [entry.path for entry in self.nfs.walk(onerror=failures.append)])
        self.assertEqual([failure.filename for failure in failures], ["locked"])


class Connecting(Case):
    def test_a_failure_has_the_name_the_message_and_the_hint(self):
        with self.assertRaises(FileNotFoundError) as caught:
            nfsclient.Client(self.url(export="/absent")).stat("file")
        error = pickle.loads(pickle.dumps(caught.exception))
        self.assertEqual((error.errno, error.filename), (errno.ENOENT, "file"))
        self.assertIn("no export holds", str(error))
        self.assertIn(error.hint, str(error))
        self.assertIn("/export", error.hint)

    def test_keywords_are_options_and_beat_the_url(self):
        nfs = nfsclient.Client(self.url(uid=1), uid=4242, gid=7, groups=[8, 9], readonly=True, timeout=2.5, sec=None)
        nfs.stat()
        call = self.server.calls("nfs")[-1]
        self.assertEqual((call.uid, call.gid, call.groups), (4242, 7, "8:9"))
        self.assertRaisesRegex(OSError, "(?i)read-?only", nfs.mkdir, "d")
        self.assertRaisesRegex(ValueError, "unknown option 'colour'", nfsclient.Client, self.url(), colour="red")
        self.assertRaises(ValueError, nfsclient.Client, "not a location")
        nfs.close()
        self.assertRaisesRegex(ValueError, "closed", nfs.stat)

    def test_trouble_goes_to_logging(self):
        self.server.fault("GETATTR nth=1 cut=before")
        with self.assertLogs("nfsclient", logging.WARNING) as log:
            nfsclient.Client(self.url()).stat()
            wait_until(lambda: log.output)

    def test_a_lock_under_nfs3_says_what_it_needs(self):
        with self.assertRaisesRegex(OSError, "version=4"), nfsclient.Client(self.url()).lock("file"):
            self.fail("it seems to hold")
