"""What the filters and wildcards choose."""
import os
import shlex

from harness import Case, snapshot


class Filters(Case):
    def setUp(self) -> None:
        super().setUp()
        for name in "a.log", "keep.log", "secret", "sub/secret":
            self.put(f"my data/src/{name}")

    def chosen(self, flags: str) -> str:
        return " ".join(self.lines("nfsls", "-R", "--type", "f", *shlex.split(flags), self.url("my data/src")))

    def test_negation(self):
        self.assertEqual(self.chosen("--exclude *.log --exclude !keep.log"), "keep.log secret sub/secret")
        self.assertEqual(self.chosen("--exclude * --exclude !*/ --exclude !secret"), "secret sub/secret")
        self.assertEqual(self.chosen("--include *.log --include !a*"), "keep.log")

    def test_a_glob_may_begin_with_the_operand(self):
        for top in ("src", "./src", "/src", "my data/src", "/export/my data/src", "filer:/export/my data/src",
                    "nfs://filer/export/my%20data/src"):
            self.assertEqual(self.chosen(f"--exclude '{top}/secret'"), "a.log keep.log sub/secret", top)
        self.assertEqual(self.chosen("--exclude src/*.log --exclude !src/k* --exclude src/sub/"), "keep.log secret")
        self.assertEqual(self.chosen("--include src/sub --include rc/secret --include src/a.log/"), "sub/secret")

    def test_a_glob_that_names_something_as_written_means_that(self):
        self.put("my data/src/src/secret")
        self.assertEqual(self.chosen("--exclude src/secret --exclude src/a.log"), "keep.log secret sub/secret")

    def test_every_command_takes_such_a_glob(self):
        words = "--exclude", "src/secret", self.url("my data/src")
        self.assertNotIn("src/secret", "".join(self.lines("nfstool", "du", "-a", *words)))
        self.assertEqual(len(self.lines("nfstool", "sum", "-r", *words)), 3)
        self.assertEqual(len(self.lines("nfstool", "sum", "-r", *words[:2], self.remote / "my data/src")), 3)
        self.tool("nfstool", "chmod", "-R", "777", *words)
        self.assertEqual((self.remote / "my data/src/secret").stat().st_mode & 0o111, 0)
        self.tool("nfstool", "rm", "-r", *words)
        self.assertEqual(os.listdir(self.remote / "my data/src"), ["secret"])

    def test_filters_that_can_choose_nothing(self):
        for flags, advice in (("--include */ --include *.log --exclude *", "write just --include '*.log'\n"),
                              ("--exclude !a --exclude /**", "--include GLOB"),
                              ("--include keep.log --exclude *.log", "--exclude '*.log' --exclude '!keep.log'"),
                              ("--include [ab] --include x/*.c --exclude [ab] --exclude *.c", "nothing of"),
                              ("--include !a", "--exclude 'a'"),
                              ("--newer 7d --older 30d", "earlier"), ("--newer 7d --older 7d", "earlier")):
            self.assertIn(advice, self.fails(2, "nfsls", "-R", *flags.split(), self.url()))
        self.assertEqual(self.server.calls(), [])
        for flags in ("--include *.log --exclude a*", "--include *.log --include secret --exclude secret --exclude a*",
                      "--include [k]eep.log --exclude *]*", "--include keep.log --exclude *.log --exclude !k*",
                      "--include src/keep.log --exclude src", "--include k* --newer 7d --older 2100-01-01"):
            self.assertEqual(self.chosen(flags), "keep.log")

    def test_only_our_own_names_are_partial_files(self):
        ours = ".nfscp-0123456789abcdef"
        theirs = [".nfscp-0123456789ABCDEF", f"{ours}.txt", f"{ours}0", ".nfscp-notes"]
        for name in ours, f"{ours}.part", f"{ours}.state", *theirs:
            self.put(f"p/{name}")
        self.assertEqual(self.lines("nfsls", "-R", "--exclude", "!.nfscp-*", self.url("p")), theirs)

    def test_snapshots(self):
        self.put("s/.zfs/old")
        self.assertEqual(self.lines("nfsls", "-R", self.url("s")), [".zfs"])
        self.assertEqual(self.lines("nfsls", "-R", "--snapshots", self.url("s")), [".zfs", ".zfs/old"])
        self.tool("nfstool", "rm", "-r", "--snapshots", self.url("s"))
        self.assertFalse((self.remote / "s").exists())


class Wildcards(Case):
    def setUp(self) -> None:
        super().setUp()
        for name in "a.csv", "é.csv", ".hidden.csv", "d/keep":
            self.put(name)

    def run_tool(self, *words: object, status: int = 0) -> str:
        return self.fails(status, "nfstool", "-o", self.options, *words)

    def test_rm_f_does_not_pass_over_a_pattern(self):
        before = snapshot(self.remote)
        for pattern in self.url("*.csv"), self.url("*/keep"), "127.0.0.1:/export/?.csv":
            self.assertIn("--glob", self.run_tool("rm", "-f", self.url("a.csv"), pattern, status=2))
            self.assertIn("--glob", self.run_tool("rm", pattern, status=3))
        self.run_tool("rm", "-f", self.url("*.none"), self.url("gone/*"), self.url("*.csv").replace("*", "%2A"))
        self.put("*.csv")
        self.run_tool("rm", "-f", self.url("*.csv"))
        self.assertEqual(snapshot(self.remote), before)

    def test_rm_glob(self):
        self.run_tool("rm", "--glob", self.url("*.none"), status=3)
        self.run_tool("rm", "-f", "--glob", self.url("*.none"), "127.0.0.1:/export/?.csv")
        self.assertCountEqual(snapshot(self.remote), [".hidden.csv", "d", "d/keep"])

    def test_the_other_commands(self):
        self.run_tool("chmod", "--glob", "700", self.url("[à-ü].csv"))
        self.assertEqual([(self.remote / name).stat().st_mode & 0o100 for name in ("a.csv", "é.csv")], [0, 0o100])
        self.run_tool("chown", "--glob", f":{os.getegid()}", self.url("*.csv"))
        self.run_tool("mv", "--glob", "-T", self.url("*.csv"), self.url("new"), status=2)
        self.run_tool("mv", "--glob", self.url("*.csv"), self.url("new"), status=3)
        self.run_tool("mv", "--glob", self.url("*.csv"), self.url("d"))
        self.assertCountEqual(os.listdir(self.remote / "d"), ["a.csv", "é.csv", "keep"])
