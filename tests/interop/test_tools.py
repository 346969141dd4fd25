"""Each tool's everyday commands, which must give the same results on every server and version."""
import hashlib
import json
import os
from typing import Any

import sample
from harness import MIB, archive, differing, snapshot
from real import RealCase

MIRROR = "-aT", "--sync", "--delete"
USER = "-o", "uid=4242,gid=4343"


class ToolsCase(RealCase):
    """Each case has an empty directory on the server."""

    def setUp(self) -> None:
        super().setUp()
        self.tool("nfstool", "mkdir", self.at())

    def at(self, path: str = "") -> str:
        return self.url(f"{self.own}/{path}")

    def put(self, path: str, content: bytes = b"") -> None:
        self.tool("nfscp", "-", self.at(path), stdin=content)

    def get(self, path: str) -> bytes:
        return self.tool("nfscat", self.at(path)).stdout

    def names(self) -> list[str]:
        return sorted(self.lines("nfsls", "-Ra", self.at()))

    def stat(self, path: str) -> Any:
        return json.loads(self.tool("nfstool", "stat", "--json", self.at(path)).stdout)


class Names(ToolsCase):
    def test_directories_are_made_and_removed(self):
        self.tool("nfstool", "mkdir", "-p", self.at("a/b/c"))
        self.assertIn("exists", self.fails(1, "nfstool", "mkdir", self.at("a/b")))
        self.assertIn("not empty", self.fails(1, "nfstool", "rmdir", self.at("a/b")))
        self.tool("nfstool", "rmdir", self.at("a/b/c"))
        self.assertEqual(self.names(), ["a", "a/b"])

    def test_the_wrong_kind_is_not_removed(self):
        self.put("file")
        self.tool("nfstool", "mkdir", self.at("directory"))
        self.fails((1, 3), "nfstool", "rmdir", self.at("file"))
        self.fails(1, "nfstool", "rm", self.at("directory"))
        self.assertEqual(self.names(), ["directory", "file"])

    def test_moves(self):
        self.tool("nfstool", "mkdir", self.at("directory"))
        self.put("one", b"1")
        self.put("two", b"2")
        self.tool("nfstool", "mv", self.at("one"), self.at("two"))
        self.tool("nfstool", "mv", self.at("two"), self.at("directory"))
        self.tool("nfstool", "mv", self.at("directory"), self.at("moved"))
        self.assertEqual((self.names(), self.get("moved/two")), (["moved", "moved/two"], b"1"))

    def test_links(self):
        self.put("file", b"x")
        self.tool("nfstool", "ln", self.at("file"), self.at("hard"))
        self.tool("nfstool", "ln", "-s", "hard", self.at("soft"))
        self.assertEqual(self.stat("file")["nlink"], 2)
        self.tool("nfstool", "rm", self.at("file"))
        self.assertEqual((self.stat("soft")["target"], self.get("soft")), ("hard", b"x"))

    def test_a_path_of_more_names_than_one_call_holds(self):
        deep = "/".join(map(str, range(40)))
        self.tool("nfstool", "mkdir", "-p", self.at(deep))
        self.put(f"{deep}/file", b"deep")
        self.tool("nfstool", "ln", "-s", "0/1/2", self.at("short"))
        self.assertEqual(self.get(f"short/{deep[6:]}/file"), b"deep")
        self.fails(3, "nfscat", self.at(f"{deep}/absent/file"))
        self.assertIn("ot a directory", self.fails((1, 3), "nfscat", self.at(f"{deep}/file/below")))

    def test_odd_names(self):
        names = ["n" * 255, "caf\u00e9", "cafe\u0301", " ", "-", "a\\b", "%41", "new\nline", os.fsdecode(b"\xff\xfe")]
        for name in names:
            self.put_local(f"tree/{name}", os.fsencode(name))
        self.tool("nfscp", "-rT", "tree", self.at())
        self.tool("nfscp", "-rT", self.at(), "back")
        self.assertEqual(snapshot(self.local / "back"), snapshot(self.local / "tree"))
        self.assertIn("too long", self.fails((1, 2), "nfstool", "mkdir", self.at("n" * 256)))

    def test_globs(self):
        for name in "a.c", "b.c", "c.h":
            self.put(name, name.encode())
        self.assertEqual(self.tool("nfscat", f"{self.at()}*.c").stdout, b"a.cb.c")


class Attributes(ToolsCase):
    def test_modes_and_owners(self):
        self.put("file", b"0123456789")
        self.tool("nfstool", "chown", "4242:4343", self.at("file"))
        self.tool("nfstool", "chmod", "640", self.at("file"))
        found = self.stat("file")
        self.assertEqual([found[key] for key in ("mode", "uid", "gid", "size")], ["0640", 4242, 4343, 10])

    def test_owners_that_have_an_account(self):
        """NFSv4 may name these, where it numbers the others."""
        self.put("file")
        for owner in 1, 0:
            self.tool("nfstool", "chown", f"{owner}:{owner}", self.at("file"))
            self.assertEqual([self.stat("file")[key] for key in ("uid", "gid")], [owner, owner])

    def test_a_user_makes_files_that_nobody_may_write(self):
        self.put_local("tree/locked/file", 2 * MIB + 1)
        (self.local / "tree/locked/file").chmod(0o444)
        (self.local / "tree/locked").chmod(0o555)
        self.tool("nfstool", "chmod", "777", self.at())
        self.tool("nfscp", *USER, "-r", "tree", self.at("tree"))
        found = self.stat("tree/locked/file")
        self.assertEqual([found[key] for key in ("mode", "uid", "gid")], ["0444", 4242, 4343])
        self.assertTrue(self.get("tree/locked/file") == (self.local / "tree/locked/file").read_bytes())

    def test_a_user_is_kept_out(self):
        self.put("file", b"root's")
        for command in ("chmod", "777"), ("touch",), ("rm",):
            self.fails(4, "nfstool", *command, *USER, self.at("file"))
        self.fails(4, "nfscp", *USER, "--inplace", "-", self.at("file"), stdin=b"mine")
        self.assertEqual((self.get("file"), self.stat("file")["mode"]), (b"root's", "0644"))


class Inspection(RealCase):
    def test_sum(self):
        digest = self.lines("nfstool", "sum", self.url("sample/large"))[0].split()[0]
        self.assertEqual(digest, hashlib.sha256(sample.FILES["large"]).hexdigest())

    def test_diagnose(self):
        self.tool("nfstool", "diagnose", self.url("sample/small"))
        self.assertRegex(self.lines("nfstool", "diagnose", self.url("sample/absent"), status=3)[-1], "^FAILED +path")

    def test_df(self):
        self.assertRegex(self.lines("nfstool", "df", self.export)[-1], r"\d+%")


class Copies(ToolsCase):
    def test_a_mirror_follows_its_source(self):
        tree = self.local / "tree"
        for number in range(30):
            self.put_local(f"tree/d{number % 3}/{number}", number * 999)
        self.tool("nfscp", *MIRROR, tree, self.at())
        (tree / "d0").rename(tree / "d3")
        (tree / "d1/1").unlink()
        (tree / "d1/1").mkdir()
        (tree / "d2/2").write_bytes(b"changed")
        (tree / "d2/5").chmod(0o600)
        self.tool("nfstool", "diff", tree, self.at(), status=6)
        self.tool("nfscp", *MIRROR, tree, self.at())
        self.tool("nfstool", "diff", "--content", tree, self.at())
        self.tool("nfscp", *MIRROR, self.at(), "back")
        self.assertEqual(differing(archive(self.local / "back"), archive(tree)), [])

    def test_within_the_server(self):
        self.tool("nfscp", "--verify", f"{self.readonly}/sample/large", self.at("other-export"))
        self.tool("nfscp", "--verify", self.url("sample/large"), self.at("same-export"))
        self.assertTrue(self.get("other-export") == self.get("same-export") == sample.FILES["large"])

    def test_no_clobber_and_in_place(self):
        self.put("file", b"the first")
        before = self.stat("file")["fileid"]
        self.tool("nfscp", "-n", "-", self.at("file"), stdin=b"second", status=(0, 1))
        self.assertEqual(self.get("file"), b"the first")
        self.tool("nfscp", "--inplace", "-", self.at("file"), stdin=b"third")
        self.assertEqual((self.get("file"), self.stat("file")["fileid"]), (b"third", before))

    def test_a_file_with_holes(self):
        with open(self.local / "file", "wb") as file:
            for offset in MIB + 5, 6 * MIB:
                os.pwrite(file.fileno(), b"data", offset)
            file.truncate(9 * MIB)
        self.tool("nfscp", "file", self.at("file"))
        self.tool("nfscp", self.at("file"), "back")
        self.assertTrue(self.get("file") == (self.local / "back").read_bytes() == (self.local / "file").read_bytes())

    def test_files_that_end_near_a_page_boundary(self):
        """Linux 6.1 garbles a result that starts in a page's last word, as the one after such a READ does."""
        for size in range(4080, 4100):
            for pages in range(4):
                self.put_local(f"tree/{size}+{pages}", size + 4096 * pages)
        self.tool("nfscp", "-rT", "tree", self.at())
        self.tool("nfscp", "-rT", self.at(), "back")
        self.assertEqual(differing(snapshot(self.local / "back"), snapshot(self.local / "tree")), [])

    def test_many_processes_at_once(self):
        data = self.put_local("file", 100_000)
        runs = [self.start("nfscp", "file", self.at(str(number))) for number in range(12)]
        self.assertEqual([run.wait(120) for run in runs], [0] * 12)
        self.assertTrue(self.tool("nfscat", f"{self.at()}*").stdout == 12 * data)
