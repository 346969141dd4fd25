"""What people bring from other tools: their flags, dry runs, -v, and the looks of ls."""
import json
import os
import random
import subprocess
from typing import Any

from harness import Case, archive, snapshot


class Foreign(Case):
    def test_a_flag_that_we_lack_names_ours(self):
        for words, *ours in (("nfscp --bwlimit=1M", "--limit-rate"), ("nfscp x --checksum", "--content"),
                             ("nfscp --partial", "--resume"), ("nfscp --ignore-existing", "--no-clobber"),
                             ("nfscp -aH", "-a keeps"), ("nfscp -az", "leave it out"),
                             ("nfscp -t", "-p", "--target-directory"), ("nfscp -P", "--resume", "--no-dereference"),
                             ("nfscp --link", "no --link:"), ("nfscp --backup", "no --backup:"),
                             ("nfscat -n 5", "--lines"), ("nfscat -F", "write -f"), ("nfstool ls", "nfsls"),
                             ("nfstool rm -i", "--dry-run"), ("nfstool stat --time 5", "write --timeout")):
            message = self.fails(2, *words.split(), self.url())
            for text in ours:
                self.assertIn(text, message, words)

    def test_a_value_is_no_flag(self):
        self.put("--zero"), self.put("a")
        self.assertEqual(self.lines("nfsls", "--exclude", "--zero", self.url()), ["a"])

    def test_only_urls_expand(self):
        self.put("ab")
        self.assertIn("only in a URL", self.fails(3, "nfsls", "-o", self.options, "127.0.0.1:/export/a*"))


class Changes(Case):
    def test_dry_runs(self):
        self.put("d/f"), self.put("new\nline")
        before = archive(self.remote)
        for words, lines in ((("chmod", "-R", "go-r", self.url("d")),
                              ["chmod 0711 /export/d", "chmod 0600 /export/d/f"]),
                             (("chown", "7:8", self.url("d")), ["chown 7:8 /export/d"]),
                             (("chown", ":8", self.url("d")), ["chown :8 /export/d"]),
                             (("mv", self.url("d/f"), self.url()), ["move /export/d/f -> /export/f"]),
                             (("mv", "-n", self.url("d/f"), self.url("new\nline")), []),
                             (("rm", self.url("d/f")), ["delete /export/d/f"])):
            self.assertEqual(self.lines("nfstool", *words, "--dry-run"), lines)
        self.assertEqual(len(self.lines("nfstool", "rm", "--dry-run", self.url("new\nline"))), 1)
        for words, status, cause in ((("rm", "-d", self.url("d")), 1, "not empty"),
                                     (("mv", self.url("d"), self.url("d/in")), 1, "inside itself"),
                                     (("mv", self.url("d"), self.url("no/such")), 3, "/no/such")):
            self.assertIn(cause, self.fails(status, "nfstool", *words, "--dry-run"))
        self.assertEqual(archive(self.remote), before)

    def test_json(self):
        self.put("f")
        fields: Any
        for words, fields in ((("chmod", "600", self.url("f")), {"action": "chmod", "mode": "0600"}),
                              (("chown", "--dry-run", "7", self.url("f")), {"action": "chown", "uid": 7}),
                              (("mv", self.url("f"), self.url("g")), {"action": "move", "to": "/export/g"})):
            record = json.loads(self.tool("nfstool", *words, "--json").stdout)
            self.assertIn("/export/f", record.pop("url"))
            self.assertEqual(record, {"path": "/export/f", **fields})

    def test_verbose(self):
        for words, line in ((("mkdir", self.url("d")), "mkdir /export/d"),
                            (("touch", self.url("f")), "touch /export/f"),
                            (("ln", "-s", "f", self.url("l")), "link /export/l -> f"),
                            (("rmdir", self.url("d")), "delete /export/d")):
            done = self.tool("nfstool", "-v", *words)
            self.assertIn(line, done.stderr.decode().splitlines())
            self.assertEqual(done.stdout, b"")

    def test_an_export_is_purged_only_with_filters(self):
        self.put("d/a.tmp"), self.put("b")
        self.assertIn("add filters", self.fails(1, "nfstool", "rm", "-r", self.url()))
        self.fails(1, "nfstool", "rm", "-r", "--include", "*", self.url(export="/"))
        self.tool("nfstool", "rm", "-r", "--include", "*.tmp", self.url())
        self.assertEqual(set(snapshot(self.remote)), {"b", "d"})

    def test_mv_takes_a_list(self):
        names = [f"in/{number}" for number in range(100)] + ["other/7"]
        for name in names:
            self.put(name, name.encode())
        urls = [self.url(name).encode() for name in names]
        self.fails(3, "nfstool", "mv", "--files-from=-", self.url("done"), stdin=urls[0])
        (self.remote / "done").mkdir()
        message = self.fails(1, "nfstool", "mv", "--files-from=-", self.url("done"), stdin=b"\r\n".join(urls))
        self.assertIn("an earlier source", message)
        self.assertEqual(snapshot(self.remote / "done"), {f"{n}": f"in/{n}".encode() for n in range(100)})
        self.assertEqual(os.listdir(self.remote / "other"), ["7"])


class AsLs(Case):
    def compare(self, *flags: str, **env: str) -> None:
        theirs = subprocess.check_output(["ls", "-A", *flags], cwd=self.remote, text=True,
                                         env=os.environ | env | {"LC_ALL": "C"})
        self.assertEqual(self.lines("nfsls", "-A", *flags, self.url(), env=env),
                         theirs.removeprefix("\033[0m").replace("\n\033[0m", "\n").splitlines(), flags)

    def test_versions(self):
        rng = random.Random(1)
        parts = "v", "1", "2", "10", "9", "01", "0", ".", "-", "~", "rc", ".tar", ".gz", "B", "_"
        for _ in range(400):
            self.put(rng.choice("x1v") + "".join(rng.choices(parts, k=rng.randint(0, 5))))
        self.put(".9"), self.put(".10")
        self.compare("--sort=version")
        self.compare("--sort=version", "-r")

    def test_versions_in_a_tree(self):
        self.put("v10/a"), self.put("v9/b"), self.put("v9.1")
        self.assertEqual(self.lines("nfsls", "-R", "--sort=version", self.url()),
                         ["v9", "v9/b", "v9.1", "v10", "v10/a"])
        self.assertEqual(self.lines("nfsls", "-Rr", "--sort=version", self.url()),
                         ["v10", "v10/a", "v9.1", "v9", "v9/b"])

    def test_marks_and_colours(self):
        for name in "plain", "run.tar", "a.tar", "B.TAR", "d/x", "open/x":
            self.put(name)
        (self.remote / "run.tar").chmod(0o755)
        (self.remote / "open").chmod(0o777)
        (self.remote / "link").symlink_to("plain")
        os.mkfifo(self.remote / "fifo")
        self.compare("-F")
        self.compare("-F", "--color=always", LS_COLORS="di=04:ow=35:*.tar=01;31:ex=32")
        self.compare("--color=always", LS_COLORS="ow=00:ex=00:*.tar=31:fi=37")

    def test_fileids_and_times(self):
        self.put("a"), self.put("b")
        os.utime(self.remote / "a", ns=(10**18 + 5, 0))
        self.assertEqual(self.lines("nfsls", "-i", self.url())[0].split(),
                         [json.loads(self.lines("nfsls", "--json", self.url())[0])["fileid"], "a"])
        lines = self.lines("nfsls", "--full-time", "--time=atime", "-t", self.url(), env={"TZ": "EST5"})
        self.assertTrue(lines[-1].endswith(" 2001-09-08 20:46:40.000000005 -0500 a"), lines)
