"""The Python package on real servers."""
import fcntl
import sys

import fsspec
import nfsclient
from harness import MIB, snapshot
from python_manual import examples
from real import VERSION, RealCase


class PythonCase(RealCase):
    def setUp(self):
        super().setUp()
        self.nfs = nfsclient.Client(self.url(self.own))
        self.addCleanup(self.nfs.close)
        self.tool("nfstool", "mkdir", "-p", self.url(f"{self.own}/data"))


class Trees(PythonCase):
    def test_a_tree_goes_up_twice_is_copied_and_comes_back(self):
        for number in range(30):
            self.put_local(f"tree/{number % 3}/{number}", number * 99 if number else 3 * MIB)
        fs, top = fsspec.core.url_to_fs(self.url(self.own), skip_instance_cache=True)
        for _ in range(2):
            fs.put([str(file) for file in self.local.glob("tree/*/*")],
                   [f"{top}/{file.relative_to(self.local)}" for file in self.local.glob("tree/*/*")])
        fs.copy(f"{top}/tree", f"{top}/copy", recursive=True)
        fs.get(f"{top}/copy", f"{self.local}/back", recursive=True)
        self.assertTrue(snapshot(self.local / "back") == snapshot(self.local / "tree"))
        fs.rm(f"{top}/*", recursive=True)
        self.assertEqual(self.nfs.listdir(), [])


if VERSION == 4:
    class Locks(PythonCase):
        def test_a_lock_keeps_others_out_and_shows_what_the_last_holder_wrote(self):
            other = nfsclient.Client(self.url(self.own))
            with self.nfs.lock("file") as file:
                file.write(b"old")
                with self.assertRaises(BlockingIOError), other.lock("file", shared=True, wait=False):
                    self.fail("both hold it")
            with other.open("file", "rb") as reader:
                self.assertEqual(reader.read(1), b"o")
                with self.nfs.lock("file", wait=False) as file:
                    file.write(b"new")
                nfsclient.lockf(reader, fcntl.LOCK_SH | fcntl.LOCK_NB)
                self.assertEqual(reader.read(), b"ew")

        def test_the_manuals_example(self):
            for script in examples(self.url(self.own), needing="lock(") * 2:
                self.tool(sys.executable, "-c", script)
            with self.nfs.open("data/counter") as counter:
                self.assertEqual(counter.read(), "2")
