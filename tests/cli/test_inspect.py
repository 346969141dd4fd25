"""nfstool's commands that only look: stat, df, du and diagnose."""
import json
import os
import re
import subprocess
from typing import Any

from harness import Case, snapshot


class Stat(Case):
    def test_format_is_as_gnu(self):
        self.put("file", 5000)
        self.put("empty")
        (self.remote / "link").symlink_to("file")
        wanted = "%a %A %b %B %F %g %G %h %s %u %U %y %Y %z %Z 100%%"
        for words in ["file"], ["empty"], ["link"], ["-L", "link"], ["."]:
            theirs = subprocess.check_output(["stat", "-c", wanted, *words], cwd=self.remote, text=True,
                                             env=os.environ | {"TZ": "XYZ-2", "LC_ALL": "C"})
            ours = self.lines("nfstool", "stat", "-c", wanted, *words[:-1], self.url(words[-1]), env={"TZ": "XYZ-2"})
            # For an ID that has no name, we print the number, which stands just before.
            self.assertEqual(ours, re.sub(r"(\d+) UNKNOWN", r"\1 \1", theirs).splitlines())
        for bad in "%q", "50%":
            self.fails(2, "nfstool", "stat", "-c", bad, self.url())

    def test_default_and_json(self):
        (self.remote / "link").symlink_to("there")
        self.assertEqual(self.lines("nfstool", "stat", self.url("l*"))[0], "  File: /export/link -> there")
        self.assertIn(b"Access: (0777/drwxrwxrwx)", self.tool("nfstool", "stat", self.url()).stdout)
        self.assertEqual(self.lines("nfstool", "stat", "--json", self.url()),
                         self.lines("nfsls", "-d", "--json", self.url()))
        self.fails(3, "nfstool", "stat", "-L", self.url("link"))


class Df(Case):
    def test_figures(self):
        figures = (3 << 30, 2 << 30, 1 << 30, 100, 90, 90)
        rule = "FSSTAT results=" + "0" * 16 + "".join(f"{figure:016x}" for figure in figures) + "0" * 8
        for flag, row in ("-k", "3145728 1048576 1048576 50%"), ("-h", "3.0G 1.0G 1.0G 50%"), ("-i", "100 10 90 10%"):
            heading, line = self.lines("nfstool", "df", flag, self.url(), fault=rule)
            self.assertEqual(line.split(), ["127.0.0.1:/export", *row.split(), "/export"])
            self.assertEqual(heading.index("%"), line.index("%"))
        self.assertEqual(json.loads(self.lines("nfstool", "df", "--json", self.url(), fault=rule)[0]), {
            "path": "/export", "url": self.url(), "export": "/export", "size": 3 << 30, "used": 1 << 30,
            "available": 1 << 30, "files": 100, "files_used": 10, "files_available": 90})

    def test_host_stands_for_its_exports(self):
        self.serve("--export", "/a", "--export", "/b")
        self.assertEqual([line.split()[-1] for line in self.lines("nfstool", "df", self.url(export=""))],
                         ["Path", "/a", "/b"])
        self.fails(3, "nfstool", "df", self.url("gone", export="/a"))


class Du(Case):
    def setUp(self) -> None:
        super().setUp()
        for name, size in ("t/a/b/one", 5000), ("t/a/two.log", 70_000), ("t/a.x/.nfscp-1", 9000), ("t/c/three", 1):
            self.put(name, size)
        os.link(self.remote / "t/c/three", self.remote / "t/c/three2")
        (self.remote / "t/c/link").symlink_to("../../out")
        self.put("out/file", 30_000)

    def du(self, words: str, **how: Any) -> list[str]:
        args = [self.url(word) if word[0] == "t" else word for word in words.split()]
        return [line.replace("/export/", "") for line in self.lines("nfstool", "du", *args, **how)]

    def test_is_as_gnu(self):
        for words in ("t", "-s t", "-h t", "-d 1 t", "--max-depth=1 t", "-a t/a", "-sL t", "-c t/a t/c", "t/a/b t/a",
                      "-s t t/a t", "-b t/a/two.log", "--apparent-size t/a/two.log", "--exclude b t"):
            theirs = subprocess.check_output(["du", *words.split()], cwd=self.remote, text=True)
            self.assertCountEqual(self.du(words), theirs.splitlines(), words)

    def test_filters_leave_the_directories_that_hold_a_match(self):
        self.assertEqual(self.du("-b --type f --include one --include *.log t"),
                         ["5000\tt/a/b", "75000\tt/a", "75000\tt"])

    def test_equal_fileids_are_not_one_file(self):
        os.link(self.remote / "t/a/two.log", self.remote / "t/again")
        self.assertEqual(self.du("-s t", fault="nfs fileid=0"), self.du("-s t"))

    def test_json(self):
        record, total = map(json.loads, self.lines("nfstool", "du", "-c", "--json", self.url("t/a/two.log")))
        used = (self.remote / "t/a/two.log").stat().st_blocks * 512
        self.assertEqual(total, {"path": "total", "bytes": used, "size": 70_000, "used": used})
        self.assertEqual(record, total | {"path": "/export/t/a/two.log", "url": self.url("t/a/two.log")})

    def test_failures(self):
        self.assertEqual(self.du("-s t", fault="LIST name=b status=ACCES", status=4)[0].split()[1], "t")
        self.assertEqual(self.du("-s --timeout 1 t", fault="LIST name=b drop=call", status=5), [])
        self.du("-s -d1 t", status=2)


class Diagnose(Case):
    def test_healthy(self):
        self.put("file", b"x")
        steps = [json.loads(line) for line in self.lines("nfstool", "diagnose", "--json", self.url("file"))]
        self.assertTrue(all(step["ok"] and step["seconds"] >= 0 and step["detail"] for step in steps))
        self.assertLessEqual({"name", "rpcbind", "mountd", "export", "NFS", "path", "access"},
                             {step["step"] for step in steps})
        lines = self.lines("nfstool", "diagnose", self.url("file"))
        self.assertEqual([line.split()[0] for line in lines], ["ok"] * len(steps))
        self.assertEqual(snapshot(self.remote), {"file": b"x"})

    def test_names_the_cause(self):
        self.put("secret")
        (self.remote / "secret").chmod(0o600)
        for url, fault, status, cause in ((self.url(export="/exprot"), (), 3, "/export"),
                                          (self.url(export="/secure", resvport="no"), (), 4, "insecure"),
                                          (self.url(export="/tooweak", resvport="no"), (), 4, "insecure"),
                                          (self.url("gone"), (), 3, "path"),
                                          (self.url("secret", uid=4242), (), 4, "4242"),
                                          (self.url(timeout=1), "mount drop=call", 5, "mountd"),
                                          (self.url(nfsport=self.server.ports["nfsport"], version=3), "v4-only", 5,
                                           "NFSv4")):
            report = self.tool("nfstool", "diagnose", url, fault=fault, status=status).stdout.decode()
            self.assertIn(cause, report[report.index("FAILED"):], url)

    def test_failure_in_json(self):
        last = json.loads(self.lines("nfstool", "diagnose", "--json", self.url(export="/exprot"), status=3)[-1])
        self.assertEqual((last["step"], last["ok"], last["status"]), ("export", False, 3))
        self.assertIn("/export", last["hint"])


class ListedNames(Case):
    def test_names_that_look_like_something_else(self):
        for name in "-", "host:/file":
            self.put(name, name.encode())
        sums = self.tool("nfstool", "sum", "-r", self.url()).stdout
        self.put_local("sums", sums)
        self.assertEqual(self.lines("nfstool", "sum", "-c", "sums", self.url()), ["./-: OK", "./host:/file: OK"])
        self.tool("nfstool", "sum", "-c", self.local / "sums", cwd=self.remote)
        subprocess.run(["sha256sum", "--quiet", "-c", self.local / "sums"], cwd=self.remote, input=b"", check=True)

    def test_a_space_at_the_end_gets_a_hint(self):
        self.put("file")
        line = self.tool("nfstool", "sum", "-r", self.url()).stdout.replace(b"\n", b" \n")
        for top in [self.url()], [str(self.remote)], list[str]():
            self.assertIn("white space", self.fails(3, "nfstool", "sum", "-c", "-", *top, stdin=line))
