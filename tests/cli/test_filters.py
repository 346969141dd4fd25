"""The filters choose what find and git check-ignore do, on seeded random trees."""
import os
import random
import shutil
import subprocess

from harness import Case, snapshot

NAMES = "a", "b", "src", "a.o", "b.log", "x y", "#c", "!d", "e ", ".f"
GLOBS = ("a", "/a", "a/", "*.o", "src/a", "src/*", "**/b", "a/**", "a/**/*.log", "[ab]", "?.*", "x y", "#c", r"\#c",
         r"\!d", "e ", r"e\ ", "b  ", ".*", "/src/", "*/b", "", "# b")
SIZES = 0, 1, 1023, 1024, 1025, 5000
TIMES = 0.9e9, 1.1e9


class Filters(Case):
    def grow(self, rng: random.Random, path: str, depth: int = 3) -> None:
        (self.remote / path).mkdir()
        for name in rng.sample(NAMES, 6):
            if depth > 1 and rng.random() < 0.4:
                self.grow(rng, f"{path}/{name}", depth - 1)
            else:
                self.put(f"{path}/{name}", rng.choice(SIZES))
                os.utime(self.remote / path / name, (rng.choice(TIMES), rng.choice(TIMES)))
                if os.getuid() == 0:
                    os.chown(self.remote / path / name, rng.choice((7, 8)), rng.choice((7, 8)))

    def listed(self, *flags: object) -> set[str]:
        return set(self.lines("nfsls", "-R", *flags, self.url("src")))

    def found(self, *tests: str) -> set[str]:
        return set(subprocess.check_output(["find", self.remote / "src", "-mindepth", "1", *tests, "-printf", r"%P\n"],
                                           text=True).splitlines())

    def test_as_find(self):
        rng = random.Random(1)
        self.grow(rng, "src")
        pairs = [("--user 7", "-uid 7"), ("--group 8", "-gid 8"), ("--min-size 1K", "-size +1023c"),
                 ("--max-size 1K", "-size -1025c"), ("--type f", "-type f"),
                 ("--time atime --older @1000000000", "-not -newerat @1000000000")]
        fixed = [[("--user 7 --user 0", "( -uid 7 -o -uid 0 )")], [("--newer @1000000000", "-newermt @1000000000")],
                 [("--time CTIME --newer 1h", "-cmin -60")]]
        for chosen in fixed + [[pair] for pair in pairs] + [rng.sample(pairs, 3) for _ in range(10)]:
            ours, theirs = (" ".join(words).split() for words in zip(*chosen))
            self.assertEqual(self.listed(*ours), self.found(*theirs), ours)
        self.assertEqual(self.lines("nfsls", "-U", "--min-size", "1G", self.url("src")), [])

    def test_a_dry_run_names_what_rm_then_removes(self):
        for seed, flags in enumerate(("--max-size 1K", "--min-size 1K", "--older 1d", "--exclude *.o --exclude /b",
                                      "--max-depth 2", "--type d", "--include a --include ?.*", "")):
            self.grow(random.Random(seed), f"{seed}")
            (self.remote / f"{seed}/empty/too").mkdir(parents=True)
            before = snapshot(self.remote)
            named = self.lines("nfstool", "rm", "-r", "--dry-run", *flags.split(), self.url(f"{seed}"))
            self.assertEqual(snapshot(self.remote), before)
            told = self.tool("nfstool", "rm", "-rv", *flags.split(), self.url(f"{seed}")).stderr.decode().splitlines()
            gone = sorted(f"delete /export/{name}" for name in before.keys() - snapshot(self.remote).keys())
            self.assertTrue(gone, flags)
            self.assertEqual(sorted(named), gone, flags)
            self.assertEqual(sorted(line for line in told if line.startswith("delete ")), gone, flags)

    def test_rm_removes_only_what_the_attributes_choose(self):
        self.grow(random.Random(3), "src")
        kept = self.found("-type", "f", "-size", "-1024c")
        self.tool("nfstool", "rm", "-r", "--min-size", "1K", self.url("src"))
        self.assertEqual(self.found("-type", "f"), kept)

    def test_as_git_check_ignore(self):
        if not shutil.which("git"):
            self.skipTest("git is not installed")
        rng = random.Random(2)
        self.grow(rng, "src")
        names = self.listed()
        env = {"PATH": os.environ["PATH"], "GIT_DIR": str(self.local / "git"), "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(["git", "init", "-q", "--template="], env=env, check=True)
        for _ in range(int(os.environ.get("ROUNDS", 40))):
            lines = [rng.choice(("", "", "!")) + glob if glob else "" for glob in rng.sample(GLOBS, 4)]
            self.put_local("ignore", (rng.choice(("", "\ufeff")) + rng.choice(("\n", "\r\n")).join(lines)).encode())
            ignored = subprocess.run(["git", "--work-tree=.", "-c", f"core.excludesFile={self.local}/ignore",
                                      "check-ignore", "-z", "--stdin"], input="\0".join(names), env=env, text=True,
                                     cwd=self.remote / "src", capture_output=True).stdout.split("\0")
            self.assertEqual(self.listed("--exclude-from", "ignore"), names - set(ignored), lines)

    def test_files_of_globs(self):
        self.put("src/a"), self.put("src/b")
        self.put_local("list", b"/export/src/a\n")
        self.assertEqual((self.listed("--include-from", "list"), self.listed("--exclude-from", "list")), ({"a"}, {"b"}))
        for content, cause in ((b"# none\n", "holds no glob"), (b"a\n- b\n", "line 2 is a rule of rsync"),
                               ("a\n".encode("utf-16"), "UTF-16")):
            self.assertIn(cause, self.fails(2, "nfstool", "rm", "-r", "--include-from", "-", self.url("src"),
                                            stdin=content))
        self.assertIn("only one list", self.fails(2, "nfsls", "--exclude-from=-", "--files-from=-"))
        self.fails(3, "nfstool", "rm", "-r", "--exclude-from", "missing", self.url("src"))
        self.assertEqual(self.listed(), {"a", "b"})

    def test_a_copy_is_limited_only_in_its_regular_files(self):
        self.put("src/small", 1), self.put("src/large", 9999)
        (self.remote / "src/link").symlink_to("large")
        self.tool("nfscp", "-r", "--min-size", "5K", self.url("src/."), ".")
        self.assertEqual(set(snapshot(self.local)), {"large", "link"})
        for flag in "--min-size=1", "--max-size=1", "--user=0", "--group=0":
            self.assertIn("cannot go with", self.fails(2, "nfscp", "-r", "--delete", flag, self.url("src/."), "."))

    def test_what_cannot_be_examined_is_not_passed_over(self):
        self.put("src/a", 5)
        faults = "READDIRPLUS status=NOTSUPP", "LOOKUP name=a status=IO"
        self.assertIn("src/a", self.fails(1, "nfsls", "--min-size=1", self.url("src"), fault=faults))

    def test_mistakes(self):
        for flags, cause in (("--min-size 2K --max-size 1K", "smaller"), ("--time atime", "--newer and --older"),
                             ("--user no-such-user", "server's number"), ("--time 5", "mtime, atime, ctime")):
            self.assertIn(cause, self.fails(2, "nfstool", "du", *flags.split(), self.url()))
