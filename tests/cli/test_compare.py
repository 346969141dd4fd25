"""nfstool sum and diff."""
import hashlib
import json
import os
import random
import subprocess
from pathlib import Path

from copying import THEN, CopyCase, project, write
from harness import MIB


class Sum(CopyCase):
    def test_operands_in_order(self):
        sums = {name: hashlib.sha256(self.put(name, size)).hexdigest() for name, size in (("a", 3 * MIB), ("b", 0))}
        (self.remote / "d").mkdir()
        lines = self.lines("nfstool", "sum", self.url("[ab]"), self.url("none"), self.url("a"), status=3)
        self.assertEqual(lines, [f"{sums[name]}  {self.url(name)}" for name in "aba"])
        self.fails(1, "nfstool", "sum", self.url("d"))

    def test_algorithms_json_and_lists(self):
        data = self.put("file", 100)
        indented = f"  {self.url('file')}".encode()
        line, = self.lines("nfstool", "sum", "-a", "MD5", "--json", "--files-from=-", stdin=indented)
        self.assertEqual(json.loads(line), {"path": self.url("file"), "digest": hashlib.md5(data).hexdigest()})
        self.assertIn("nope", self.fails(2, "nfstool", "sum", "-a", "nope", self.url("file")))

    def test_tree_is_as_sha256sum_has_it(self):
        project(self.remote)
        write(self.remote, {"back\\slash": b"1", "new\nline": b"2", ".nfscp-0123456789abcdef": b""})
        sums = self.tool("nfstool", "sum", "-r", self.url()).stdout
        subprocess.run(["sha256sum", "--quiet", "--strict", "-c"], input=sums, cwd=self.remote, check=True)
        self.assertEqual(sums.count(b"\n"), 49)
        self.assertEqual(self.tool("nfstool", "sum", "-r", self.remote).stdout, sums)
        self.assertEqual(self.lines("nfstool", "sum", "-qc-", self.url(), stdin=sums), [])
        self.assertEqual(len(self.lines("nfstool", "sum", "-r", "--include=twin", self.url())), 3)

    def test_check(self):
        a, b = (hashlib.sha256(self.put(name, 10)).hexdigest() for name in "ab")
        md5 = hashlib.md5((self.remote / "a").read_bytes()).hexdigest()
        for text, status, wanted in (
                (f"\ufeff{a.upper()} *a\r\n\r\n# note\r\nMD5 (a) = {md5}\r\n", 0, ["a: OK", "a: OK"]),
                (f"{a}  b\n{b}  none\n{b}  b\n", 6, ["b: FAILED", "none: FAILED open or read", "b: OK"]),
                (f"{b}  none\n", 3, ["none: FAILED open or read"]),
                (f"{a}  a\n{md5}  a\n", 1, ["a: OK"]),
                ("", 1, [])):
            self.put_local("SUMS", text.encode())
            self.assertEqual(self.lines("nfstool", "sum", "-c", "SUMS", self.url(), status=status), wanted)
        self.assertIn("no digests", self.fails(1, "nfstool", "sum", "-c", "-"))
        sums = self.tool("nfstool", "sum", self.url("a")).stdout
        self.assertEqual(self.lines("nfstool", "sum", "-c", "-", stdin=sums), [f"{self.url('a')}: OK"])

    def test_file_that_changes_has_no_digest(self):
        self.put("file", 3 * MIB)
        fault = "READ from=1 times=1 run=echo more 1<>file"
        self.assertEqual(self.lines("nfstool", "sum", self.url("file"), fault=fault, status=7), [])


class Diff(CopyCase):
    def setUp(self):
        super().setUp()
        self.a = project(self.remote / "a")
        self.b = self.local / "b"
        subprocess.run(["cp", "-a", self.a, self.b], check=True)

    def differences(self, *flags: str, status: int = 6, fault: str = "") -> set[tuple[str, str]]:
        lines = self.lines("nfstool", "diff", "--json", *flags, self.url("a"), "b", status=status, fault=fault)
        return {(record["path"], record["difference"]) for record in map(json.loads, lines)}

    def test_equal_trees(self):
        os.utime(self.b / "link", (1, 1), follow_symlinks=False)
        os.link(self.b / ".dot", self.local / "outside")
        self.assertEqual(self.differences("--content", status=0), set())

    def test_content_is_the_same_however_its_zeros_are_stored(self):
        def store(path: Path, pieces: list[tuple[int, bytes]], size: int = 8 * MIB) -> None:
            with open(path, "wb") as file:
                file.truncate(size)
                for offset, piece in pieces:
                    os.pwrite(file.fileno(), piece, offset)
            os.utime(path, ns=(THEN, THEN))

        for seed in range(8):
            chance = random.Random(seed)
            at, piece = chance.randrange(7 * MIB), chance.randbytes(chance.randrange(9000)) + b"x"
            store(self.a / "holes", [(at, piece)])
            for pieces, status in (([(chance.randrange(7 * MIB), bytes(70000)), (at, piece)], 0),
                                   ([(at + chance.choice((1, 4096)), piece)], 6),
                                   ([(at, piece), (8 * MIB - 1, b"x")], 6)):
                store(self.b / "holes", pieces)
                self.tool("nfstool", "diff", "--content", self.url("a/holes"), "b/holes", status=status)

    def test_each_kind_of_difference(self):
        write(self.a, {"only/x": b"", "empty.c": b""})
        write(self.b, {".dot": b"longer", "n" * 255: b"m"})
        (self.b / "locked/file").chmod(0o600)
        for name in "link", "pipe", "d2/twin":
            (self.b / name).unlink()
        (self.b / "link").symlink_to("../nowhither")
        write(self.b, {"pipe/x": b"", "z": b""})
        subprocess.run(["cp", "-p", self.b / "big", self.b / "d2/twin"], check=True)
        for name in ".", "d2", "n" * 255:
            os.utime(self.b / name, ns=(0, (self.a / name).stat().st_mtime_ns))
        wanted = {("only", "only-a"), ("empty.c", "only-a"), ("z", "only-b"), (".dot", "size"), (".dot", "mtime"),
                  ("locked/file", "mode"), ("link", "target"), ("pipe", "type"), ("d2/twin", "link")}
        self.assertEqual(self.differences(), wanted)
        self.assertEqual(self.differences("--content"), wanted | {("n" * 255, "content")})
        self.assertEqual(self.lines("nfstool", "diff", "--include=file", "--include=x", self.url("a"), "b", status=6),
                         ["locked/file: mode differs: 0644 in A, 0600 in B", "only/x: only in A", "pipe/x: only in B"])

    def test_times_count_at_the_coarser_precision(self):
        os.utime(self.b / "big", ns=(THEN, (self.a / "big").stat().st_mtime_ns + 1))
        self.assertIn(("big", "mtime"), self.differences(fault="nfs delta=1"))
        self.assertEqual(self.differences(status=0, fault="nfs seconds delta=1000000000"), set())

    def test_failure_is_no_difference(self):
        self.assertEqual(self.differences(status=4, fault="LIST name=d1 status=ACCES"), set())
        self.assertEqual(self.differences("--content", status=1, fault="READ name=file status=IO"), set())
        self.tool("nfstool", "diff", self.url("none"), "b", status=3)
        self.tool("nfstool", "diff", "b", status=2)

    def test_two_files(self):
        self.tool("nfstool", "diff", "--content", self.url("a/big"), "b/big")
        self.tool("nfstool", "diff", "--content", self.url("a/big"), "b/big", fault="READ from=1M corrupt", status=6)
