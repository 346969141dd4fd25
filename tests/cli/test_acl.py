"""nfstool getfacl and setfacl, beside their namesakes, and nfsls --acl."""
import json
import os
import random
import shlex
import shutil
import struct
import subprocess
import unittest

from harness import Case

NAMES = ".", "dir", "dir/deep", "file", "program"


@unittest.skipUnless(shutil.which("setfacl"), "needs the package acl")
class Acls(Case):
    def setUp(self) -> None:
        super().setUp()
        for side in self.local, self.remote:
            (side / "t/dir").mkdir(parents=True)
            for name, mode in ("dir/deep", 0o600), ("file", 0o664), ("program", 0o4750):
                (side / "t" / name).touch()
                (side / "t" / name).chmod(mode)
            (side / "t/link").symlink_to("../outside")
            (side / "outside").touch()

    def real(self, *words: str) -> str:
        return subprocess.run(words, cwd=self.remote, check=True, capture_output=True, text=True).stdout

    def drop_idle_masks(self) -> None:
        """NFSACL sends a plain mode with a mask that equals the group's entry, so such a mask cannot be kept."""
        for path in (self.local / "t" / name for name in NAMES):
            for key in (key for key in os.listxattr(path) if key.startswith("system.posix_acl_")):
                stored = os.getxattr(path, key)
                rights = [entry[1] for entry in struct.iter_unpack("<HHI", stored[4:])]
                if len(rights) == 4 and rights[1] == rights[2]:
                    os.setxattr(path, key, stored[:20] + stored[28:])

    def check_alike(self, flags: str, name: str) -> None:
        """Changes the local tree with the real tool, and the remote one with ours."""
        words = shlex.split(flags)
        real = subprocess.run(["setfacl", *words, f"t/{name}"], cwd=self.local, capture_output=True, check=False)
        self.tool("nfstool", "setfacl", *words, self.url(f"t/{name}"), status=real.returncode)
        self.drop_idle_masks()
        ours, theirs = (subprocess.check_output(["getfacl", "-n", "outside", *(f"t/{each}" for each in NAMES)],
                                                cwd=side, text=True) for side in (self.remote, self.local))
        self.assertEqual(ours, theirs, f"{flags} {name}")

    def test_setfacl_does_what_its_namesake_does(self):
        for flags, name in (
                ("-m u:1000:rw,g:root:5", "file"), ("-m m::r", "file"), ("-n -m user:7:rwx", "file"),
                ("--mask -m m:-", "file"), ("-x m::", "file"), ("-x u:1000,g:0", "file"), ("-m m:x -b", "file"),
                ("-n -m 8:w", "program"), ("-m d:u:1:r", "file"), ("-R -m u:9:rX,d:g:9:rX", "."),
                ("-d -m o::-", "dir"), ("--set u::rwx,g::r,o::-,u:3:w", "dir"), ("--set u:3:w", "file"),
                ("--set d:u:5:r", "dir"), ("-k", "dir"), ("-x u::", "file"), ("-R -x u:9", "."), ("-Rb", "."),
                ("-m u:4:r", "link")):
            self.check_alike(flags, name)

    def test_random_changes(self):
        pick = random.Random(1).choice
        for _ in range(40):
            who = pick(["u:1:", "u:2:", "g:1:", "g::", "m::", "o::"])
            change = pick([f"-m {who}{pick(['r', 'rw', 'rX', '-', '7'])}"] * 4 + ["-x u:1", "-x g:1", "-b", "-k"])
            default = pick(["", "", "-d"]) if change.startswith("-m") else ""
            self.check_alike(f"{pick(['', '', '-n', '--mask'])} {default} {change}", pick(NAMES))

    def test_getfacl_prints_what_its_namesake_prints(self):
        self.real("setfacl", "-m", "u:0:rwx,g:4321:w,m::r,d:u:4321:rwx,d:m::rx", "t/dir")
        self.real("setfacl", "-m", "u:4321:r", "t/file")
        self.put("t/new\nline\\")
        names = [f"t/{name}" for name in ("dir", "file", "program", "new\nline\\")]
        for flags in "-p", "-n", "-a", "-d", "-ad", "-c", "-cd", "-s", "-sd", "-e", "-E":
            said = self.tool("nfstool", "getfacl", flags, *map(self.url, names)).stdout.decode()
            self.assertEqual(said.replace("/export/", ""), self.real("getfacl", flags, *names), flags)

    def test_getfacl_walks(self):
        said = self.lines("nfstool", "getfacl", "-R", "--exclude", "t/file", self.url("t"))
        self.assertEqual([line.removeprefix("# file: /export/") for line in said if "# file" in line],
                         ["t", "t/dir", "t/dir/deep", "t/program"])

    def test_one_feeds_the_other(self):
        self.real("setfacl", "-m", "u:0:rwx,g:4321:w,m::r,d:u:4321:rwx", "t/dir")
        text = self.tool("nfstool", "getfacl", self.url("t/dir")).stdout
        self.tool("nfstool", "setfacl", "--set-file=-", self.url("t"),
                  stdin=b"\xef\xbb\xbf# a, b\n" + text.replace(b"\n", b"\r\n"))
        self.assertEqual(self.real("getfacl", "-c", "t"), self.real("getfacl", "-c", "t/dir"))
        self.put_local("gone", b" User : root # him\ndefault:user:4321\n")
        self.tool("nfstool", "setfacl", "-X", "gone", "-M", "-", self.url("t"), stdin=b"g:5:r")
        self.assertEqual([line for line in self.real("getfacl", "-cn", "t").split() if "::" not in line],
                         ["group:5:r--", "group:4321:-w-"])

    def test_bad_entries_change_nothing(self):
        for flags, word in (("-m u:1", "lacks"), ("-m u:1:rq", "rights"), ("-m u:1:8", "rights"), ("-m ,", "no ACL"),
                            ("-m u:no-such-user:r", "no user"), ("-x u:1:r", "without"), ("-R", "a change"),
                            ("--set-file -", "no ACL"), ("-M - -X -", "standard input")):
            self.assertIn(word, self.fails(2, "nfstool", "setfacl", *flags.split(), self.url("t/file")))
        self.assertEqual(self.server.calls(), [])

    def test_nfsls(self):
        self.real("setfacl", "-m", "u:7:r", "t/file")
        self.real("setfacl", "-dm", "o::-", "t/dir")
        for flags in "-l", "-R", "-t":
            lines = [line for line in self.lines("nfsls", "--acl", flags, self.url("t")) if line[10:11] == "+"]
            self.assertCountEqual([line.split()[-1] for line in lines], ["dir", "file"])
        self.assertRegex(self.lines("nfsls", "--acl", self.url("t/file"))[0], r"^-rw-rw-r--\+ 1 ")
        entries = map(json.loads, self.lines("nfsls", "--acl", "--json", self.url("t/[fp]*")))
        self.assertEqual([entry.get("acl") for entry in entries],
                         ["user::rw-,user:7:r--,group::rw-,mask::rw-,other::r--", None])
        self.assertEqual(len(self.lines("nfsls", "--acl", "-R", "--limit", 2, self.url("t"))), 2)
        self.assertIn("file", self.fails(1, "nfsls", "--acl", self.url("t"), fault="GETACL name=file status=IO"))

    def test_a_server_without_acls(self):
        self.server.fault("no-acl")
        self.assertEqual(len(self.lines("nfsls", "--acl", "-R", self.url("t"))), 5)
        self.assertIn("ACL", self.fails(1, "nfstool", "getfacl", self.url("t")))
        self.assertIn("ACL", self.fails(1, "nfstool", "setfacl", "-m", "u:1:r", self.url("t")))
