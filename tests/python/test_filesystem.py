"""NFS in fsspec, as far as Debian's fsspec goes. "make check-ecosystem" runs fsspec's own suite."""
import errno
import os
import pickle
from pathlib import Path

import fsspec
from harness import MIB, Case, snapshot


def mode(path: Path) -> int:
    return path.stat().st_mode & 0o7777


class FileSystemCase(Case):
    def setUp(self):
        super().setUp()
        self.fs, _ = fsspec.core.url_to_fs(self.url(), skip_instance_cache=True)


class Paths(FileSystemCase):
    def test_both_protocols_and_options_in_either_place(self):
        self.put("a b%", b"hello")
        for url in self.url("a b%"), self.url("a b%").replace("nfs:", "nfsclient:"):
            with fsspec.open(url, "rt") as file:
                self.assertEqual(file.read(), "hello")
        ports = self.server.ports
        fs = fsspec.filesystem("nfs", host="127.0.0.1", port=ports["nfsport"], mountport=ports["mountport"], uid=4242)
        self.assertEqual(pickle.loads(pickle.dumps(fs)).cat("/export/a b%"), b"hello")
        self.assertEqual(self.server.calls("READ")[-1].uid, 4242)
        self.assertEqual(fs._strip_protocol(fs.unstrip_protocol("/export/a %41?")), "/export/a %41?")

    def test_a_failure_is_not_taken_for_absence(self):
        self.assertFalse(self.fs.exists("/export/absent"))
        self.server.fault("LOOKUP status=IO")
        for test in self.fs.exists, self.fs.isdir, self.fs.isfile, self.fs.find:
            self.assertRaises(OSError, test, "/export/absent")

    def test_listings(self):
        for name in "a/1.csv", "a/b/2.csv", "c*/3.txt", "a/.nfscp-0123456789abcdef":
            self.put(name, b"12")
        (self.remote / "link.csv").symlink_to("a/1.csv")
        self.assertEqual(self.fs.ls("/export/a", detail=False), ["/export/a/1.csv", "/export/a/b"])
        self.assertEqual(self.fs.find("/export/a"), ["/export/a/1.csv", "/export/a/b/2.csv"])
        self.assertEqual(self.fs.glob("/export/*/*.csv"), ["/export/a/1.csv"])
        self.assertEqual(self.fs.du("/export"), 8)
        self.assertEqual(self.fs.ls("/export")[-1]["destination"], "a/1.csv")
        self.assertEqual(list(self.fs.walk("/export/a", topdown=False)),
                         [("/export/a/b", [], ["2.csv"]), ("/export/a", ["b"], ["1.csv"])])
        self.server.fault("LIST name=c* status=ACCES")
        self.assertRaises(PermissionError, self.fs.find, "/export")
        walk = self.fs.walk("/export")
        next(walk)[1].remove("c*")
        self.assertEqual([directory for directory, _, _ in walk], ["/export/a", "/export/a/b"])


class Transfers(FileSystemCase):
    def test_a_tree_goes_up_is_copied_moved_fetched_and_removed(self):
        for number in range(150):
            self.put_local(f"tree/{number % 7}/{number}", number * 99 if number else 17 * MIB)
        self.fs.put(f"{self.local}/tree", "/export/up", recursive=True)
        self.fs.copy("/export/up", "/export/copy", recursive=True)
        self.fs.mv("/export/copy", "/export/new/moved", recursive=True)
        self.fs.get("/export/new/moved", f"{self.local}/back", recursive=True)
        self.assertTrue(snapshot(self.local / "back") == snapshot(self.local / "tree"))
        self.fs.rm(["/export/up", "/export/n*"], recursive=True)
        self.assertEqual(os.listdir(self.remote), [])

    def test_many_calls_are_in_flight(self):
        paths = [f"/export/{number}" for number in range(20)]
        self.fs.pipe({path: path.encode() for path in paths})
        self.server.fault("READ delay=1000")
        self.assertEqual(self.fs.cat(paths), {path: path.encode() for path in paths})
        times = sorted(call.time for call in self.server.calls("READ"))
        self.assertLess(times[-1] - times[0], 10_000)

    def test_ranges(self):
        data = self.put("file", 1000)
        ranges = [(0, 5), (990, 2000), (-10, None), (None, -990), (7, 3), (2000, 3000)]
        self.assertEqual(self.fs.cat_ranges(["/export/file"] * 6, *map(list, zip(*ranges))),
                         [data[start:end] for start, end in ranges])
        self.assertIsInstance(self.fs.cat_ranges(["/export/absent"], 0, 1)[0], FileNotFoundError)

    def test_a_failure_leaves_the_old_file_and_nothing_else(self):
        self.put("file", b"old")
        self.put_local("file", b"local")
        self.server.fault("WRITE status=NOSPC", "READ status=IO")
        self.assertRaises(OSError, self.fs.pipe, "/export/file", b"new")
        self.assertRaises(OSError, self.fs.put, f"{self.local}/file", "/export/file")
        self.assertRaises(OSError, self.fs.get, "/export/file", f"{self.local}/file")
        self.assertRaises(FileExistsError, self.fs.pipe_file, "/export/file", b"", mode="create")
        self.assertEqual((snapshot(self.remote), snapshot(self.local)), ({"file": b"old"}, {"file": b"local"}))

    def test_no_mix_of_two_versions(self):
        for read, *arguments in [self.fs.cat], [self.fs.get, f"{self.local}/file"]:
            self.put("file", 3 * MIB)
            self.server.clear()
            self.server.fault("READ nth=2 run=head -c 4M /dev/zero >file")
            with self.assertRaises(OSError) as caught:
                read("/export/file", *arguments)
            self.assertEqual(caught.exception.errno, errno.ESTALE)
        self.assertEqual(os.listdir(self.local), [])

    def test_no_copy_is_more_open_than_its_source_or_what_it_replaces(self):
        self.put("private/secret")
        self.put("replaced")
        self.put_local("replaced")
        for path, bits in ("private", 0o700), ("private/secret", 0o600), ("replaced", 0o640):
            (self.remote / path).chmod(bits)
        (self.local / "replaced").chmod(0o604)
        self.fs.get("/export/private", f"{self.local}/copy", recursive=True)
        self.fs.get("/export/replaced", f"{self.local}/replaced")
        self.fs.pipe("/export/replaced", b"new")
        self.assertEqual([mode(self.local / name) for name in ("copy", "copy/secret", "replaced")],
                         [0o700, 0o600, 0o604])
        self.assertEqual(mode(self.remote / "replaced"), 0o640)

    def test_removal_follows_no_symlink_and_a_move_onto_itself_loses_nothing(self):
        self.put("kept/file", b"x")
        (self.remote / "tree").mkdir()
        for link in "link", "tree/link":
            (self.remote / link).symlink_to(self.remote / "kept" if "/" in link else "kept")
        self.fs.rm(["/export/link", "/export/tree"], recursive=True)
        self.fs.mv("/export/kept/*", "/export/kept/")
        self.assertRaises(IsADirectoryError, self.fs.rm, "/export/kept")
        self.assertEqual(snapshot(self.remote), {"kept": False, "kept/file": b"x"})

    def test_a_transaction_publishes_at_its_end_or_not_at_all(self):
        with self.fs.transaction:
            with self.fs.open("/export/one", "w") as file:
                file.write("1")
            self.fs.pipe("/export/two", b"2")
            self.assertEqual(self.fs.ls("/export"), [])
        with self.assertRaises(ZeroDivisionError), self.fs.transaction:
            self.fs.pipe("/export/one", b"changed")
            raise ZeroDivisionError
        self.assertEqual(snapshot(self.remote), {"one": b"1", "two": b"2"})
