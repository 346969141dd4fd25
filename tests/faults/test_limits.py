"""Each limit that docs/reliability.md states: what is at it passes, and what is past it is refused."""
import os

from faulty import FaultCase
from harness import MIB
from xdr import xdr


class Limits(FaultCase):
    def nest(self, name: str, depth: int) -> None:
        """By descriptors, since the path is longer than the system takes."""
        directory = os.open(self.remote, os.O_RDONLY)
        for _ in range(depth):
            os.mkdir(name, dir_fd=directory)
            directory, parent = os.open(name, os.O_RDONLY, dir_fd=directory), directory
            os.close(parent)
        os.close(directory)

    def test_a_record(self):
        self.reads_whole(f"EXPORT pad={8 * MIB - 1000}")
        for rule in "READ huge", "EXPORT pad=8M", "EXPORT pad=8M fragments=4096":
            self.assertIn(f"limit of {8 * MIB}", self.read_fails(1, rule, timeout=0))

    def test_a_record_of_empty_fragments(self):
        self.assertIn("empty fragments", self.read_fails(1, f"READ raw={'00' * 4 * 1025}", timeout=0))

    def test_a_name_from_a_server(self):
        self.put("a")
        self.assertEqual(self.lines("nfsls", "-R", self.url(), fault=f"LIST alias=a:{'n' * 1024}"), ["n" * 1024])
        self.assertIn("1024", self.fails(1, "nfsls", "-R", self.url(), fault=f"LIST alias=a:{'n' * 1025}"))

    def test_a_name_from_a_user(self):
        self.fails(3, "nfscat", self.url("n" * 1024), fault="LOOKUP status=NOENT")
        self.server.forget_calls()
        self.assertIn("too long", self.fails(1, "nfscat", self.url("n" * 1025)))
        self.assertEqual(self.names("LOOKUP"), [])

    def test_a_name_that_the_server_would_cut_short(self):
        cuts_at_255 = f"PATHCONF results={xdr(0, 0, 8, 255, 0, 1, 0, 1).hex()}"
        self.assertIn("too long", self.fails(1, "nfscat", self.url("n" * 256), fault=cuts_at_255))
        self.assertEqual(self.names("LOOKUP"), [])

    def test_the_target_of_a_link(self):
        (self.remote / "link").symlink_to("x")
        at, past = (f"READLINK results={xdr(0, 0, b'x' * size).hex()}" for size in (4096, 4097))
        self.assertIn(b"x" * 4096, self.tool("nfsls", "-l", self.url(), fault=at).stdout)
        self.assertIn("READLINK", self.fails(1, "nfsls", "-l", self.url(), fault=past))
        self.assertIn("too long", self.fails(1, "nfstool", "ln", "-s", "x" * 4097, self.url("new")))

    def test_a_path_from_a_user(self):
        at = ("n/" * 8192)[:16384 - len("/export/")]
        self.fails(3, "nfscat", self.url(at))
        self.assertIn("limit of 16384", self.fails((1, 2), "nfscat", self.url(at + "n")))

    def test_a_path_in_a_walk(self):
        self.nest("n" * 255, 66)
        done = self.tool("nfsls", "-R", self.url(), status=1)
        self.assertIn(b"limit of 16384", done.stderr)
        self.assertEqual(len(done.stdout.split()), 64)

    def test_the_depth_of_a_walk(self):
        self.nest("n", 2050)
        done = self.tool("nfsls", "-R", self.url(), status=1)
        self.assertIn(b"limit of 2048", done.stderr)
        self.assertEqual(len(done.stdout.split()), 2048)

    def test_the_export_list(self):
        self.serve("--export", "/export")
        self.reads_whole("EXPORT more-exports=65535")
        self.assertIn("limit of 65536", self.read_fails(1, "EXPORT more-exports=65536"))
        self.tool("nfscat", "-o", "export=/export", self.url("d/file"))

    def test_the_entries_of_a_directory(self):
        names = self.put_many()
        self.assertEqual(self.lines("nfsls", self.url("d", maxentries=30)), names)
        self.assertIn("maxentries", self.fails(1, "nfsls", self.url("d", maxentries=29)))

    def test_a_directory_without_an_end(self):
        self.put("d/file")
        for tool in ["nfsls"], ["nfsls", "-RU"], ["nfstool", "du"]:
            said = self.fails(1, *tool, self.url("d", maxentries=10_000), fault="LIST endless=fresh", seconds=20)
            self.assertIn("limit of 10000", said)
