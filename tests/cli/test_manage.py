"""nfstool's commands that change things."""
import os
import pwd
import random
import shlex
import subprocess
import time
from pathlib import Path
from typing import Any

from harness import Case, snapshot


class Manage(Case):
    def do(self, command: str, **how: Any) -> str:
        """Runs nfstool, with @PATH for a location, and returns its messages."""
        words = [self.url(word[1:]) if word.startswith("@") else word for word in shlex.split(command)]
        return self.tool("nfstool", *words, **how).stderr.decode()

    def make(self, names: str) -> None:
        """Each file holds its own name; a trailing slash makes a directory."""
        for name in names.split():
            if name.endswith("/"):
                (self.remote / name).mkdir(parents=True)
            else:
                self.put(name, name.encode())

    def expect(self, names: str) -> None:
        self.assertCountEqual(snapshot(self.remote), names.split())

    def stat(self, name: str) -> os.stat_result:
        return (self.remote / name).lstat()

    def modes(self, names: str) -> str:
        return " ".join(f"{self.stat(name).st_mode & 0o7777:o}" for name in names.split())


class Directories(Manage):
    def test_mkdir(self):
        self.do("mkdir @a @a/b/", umask=0o027)
        self.do("mkdir -p -m 2770 @a @c/d")
        self.do("mkdir -m go= @e")
        self.assertEqual(self.modes("a a/b c c/d e"), "750 750 755 2770 700")
        self.tool("nfstool", "mkdir", "-p", self.url("a/b", export="/readonly"), self.url())

    def test_mkdir_failures(self):
        self.make("a/ file")
        for command, status in ("@a", 1), ("@x/y", 3), ("-p @file", 1), ("-p @file/x", 1), ("-m 9 @x", 2):
            self.do(f"mkdir {command}", status=status)
        self.do("-o readonly mkdir @x", status=4)
        self.expect("a file")

    def test_rmdir(self):
        self.make("a/b/c/ k/l/m/ k/file empty/")
        (self.remote / "link").symlink_to("empty")
        for name, status in ("a", 1), ("k/file", 1), ("link/", 1), ("empty/.", 1), ("", 1), ("gone", 3):
            self.do(f"rmdir @{name}", status=status)
        self.do("rmdir -p @a/b/c/")
        self.do("rmdir -p --ignore-fail-on-non-empty @k/l/m")
        self.expect("k k/file empty link")


class Remove(Manage):
    def test_files(self):
        self.make("a b d/e empty/")
        self.assertIn("-r", self.do("rm @a @d @b", status=1))
        self.assertIn("wildcards", self.do("rm @d/*", status=3))
        self.do("rm -f @gone @d/e/x @gone/x")
        self.do("rm -f")
        self.do("rm -d @d", status=1)
        self.expect("d d/e empty")
        self.do("rm -d @d/e @d @empty")
        self.expect("")

    def test_tree_follows_no_link(self):
        self.make("kept/file t/.nfscp-1 t/a.x t/empty/ " + " ".join(f"t/a/{i % 7}/{i}" for i in range(300)))
        for name in "t/link", "link":
            (self.remote / name).symlink_to("/export/kept")
        self.do("rm -r @link/", status=1)
        self.do("rm -r @t/a/1 @t/ @link", fault="REMOVE jitter=5")
        self.expect("kept kept/file")

    def test_refuses_roots_and_dots(self):
        self.make("d/e/file")
        for url in *map(self.url, ("", "/", "d/..", "d/.", "d/e/../")), self.url(export="/"), self.url(export=""):
            self.fails(1, "nfstool", "rm", "-rf", url)
        self.expect("d d/e d/e/file")

    def test_spares_a_nested_export(self):
        self.make("t/file t/sub/ other/kept")
        self.serve("--export", "/export", "--export", "/export/t/sub,dir=other")
        self.assertIn("another export", self.do("rm -r @t", status=1))
        self.expect("t t/sub other other/kept")

    def test_spares_a_nested_export_whatever_the_filters(self):
        self.make("t/file t/sub/ other/a other/b")
        self.serve("--export", "/export", "--export", "/export/t/sub,dir=other")
        self.assertRegex(self.do("rm -r --type f @t", status=1), r"^nfstool: \S+/t/sub\S*: .*another export.*\n$")
        self.expect("t t/sub other other/a other/b")

    def test_spares_an_export_that_is_one_file(self):
        self.make("t/file t/image")
        self.serve("--export", "/export", "--export", "/export/t/image,dir=t/image")
        self.assertIn("another export", self.do("rm -r @t", status=1))
        self.do("rm @t/image", status=1)
        self.expect("t t/image")

    def test_an_export_for_other_hosts_is_no_boundary(self):
        self.make("t/sub/file")
        self.serve("--export", "/export", "--export", "/export/t/sub,dir=t/sub,other-hosts")
        self.do("rm -r @t")
        self.expect("")

    def test_spares_a_child_file_system(self):
        self.make("t/file t/a/child/d/kept")
        self.server.fault("name=child fsid=99")
        for words in "@t", "--type f @t", "--include kept @t", "@t/a/child":
            said = self.do(f"rm -r {words}", status=1)
            self.assertRegex(said, r"^nfstool: \S+/child\S*: .*file system.*\n(hint.*\n)?$")
            self.expect("t t/a t/a/child t/a/child/d t/a/child/d/kept")
        self.do("rm -r --include * @t/a/child")
        self.expect("t t/a t/a/child")

    def test_spares_a_file_that_is_open_elsewhere(self):
        self.make("t/d/.nfs00000000001a t/d/file t/.nfsrc t/.nfs t/.nfs12/")
        self.assertRegex(self.do("rm -r @t", status=1), r"^nfstool: \S+/.nfs00000000001a\S*: .* open.*\nhint.*\n$")
        self.assertIn("open", self.do("rm -r --type f @t"))
        self.expect("t t/d t/d/.nfs00000000001a")
        self.do("rm @t/d/.nfs00000000001a")
        self.expect("t t/d")

    def test_lists_again_after_a_latecomer(self):
        self.make("t/d/file")
        self.do("rm -r @t", fault="RMDIR nth=1 run=touch t/d/late")
        self.expect("")

    def test_gives_up_on_a_directory_that_keeps_filling(self):
        self.make("t/")
        self.assertIn("not empty", self.do("rm -r @t", fault="RMDIR run=mktemp t/XXXXXX >/dev/null", status=1))

    def test_one_failure_gives_one_message(self):
        self.make("t/a/stuck t/a/x t/b/y")
        self.assertEqual(self.do("rm -r @t", fault="REMOVE name=stuck status=ACCES", status=4).count("nfstool:"), 1)
        self.expect("t t/a t/a/stuck")

    def test_unreadable_directory_goes_if_it_is_empty(self):
        self.make("t/closed/ u/closed/file")
        self.do("rm -r @t", fault="LIST name=closed status=ACCES")
        self.assertIn("u/closed", self.do("rm -r @u", fault="LIST name=closed status=ACCES", status=4))
        self.expect("u u/closed u/closed/file")

    def test_filters(self):
        self.make("t/a/1.log t/a/keep t/b/2.log t/c/3.log t/new.log single")
        for name in "t/a/1.log", "t/a/keep", "t/b/2.log", "t/c/3.log", "t/b":
            os.utime(self.remote / name, (0, 0))
        self.do("rm -r --older 1d --exclude keep @t @single")
        self.expect("t t/a t/a/keep t/c t/new.log single")
        self.do("rm -r --max-depth 1 @t")
        self.expect("t t/a t/a/keep single")


class Names(Manage):
    def test_mv(self):
        self.make("a b c d/ e/ old")
        self.do("mv @a @old")
        self.do("mv @b @c @d")
        self.do("mv -T @d/ @e")
        self.do("mv @e @f/")
        self.assertEqual(snapshot(self.remote), {"old": b"a", "f": False, "f/b": b"b", "f/c": b"c"})

    def test_mv_failures(self):
        self.make("a b d/x")
        os.link(self.remote / "a", self.remote / "a2")
        before = snapshot(self.remote)
        for words, status in (("@gone @x", 3), ("@a @gone/x", 3), ("@a @a", 1), ("@a @a2", 1), ("@a @new/", 1),
                              ("@a @d @b", 1), ("@a @b @gone", 3), ("@d @d/sub", 1), ("-T @a @d", 1), ("@ @x", 1),
                              ("-T @a @b @d", 2), ("@a", 2), ("@a local", 2), ("@a 127.0.0.2:/x", 2)):
            self.do(f"mv {words}", status=status)
        self.assertIn("inside itself", self.do("mv @d @d/sub", status=1))
        self.assertEqual(snapshot(self.remote), before)

    def test_mv_does_not_replace_what_it_has_just_moved(self):
        self.make("x/f y/f d/")
        self.do("mv @x/f @y/f @d", status=1)
        self.assertEqual([snapshot(self.remote)[name] for name in ("d/f", "y/f")], [b"x/f", b"y/f"])

    def test_mv_no_clobber(self):
        self.make("a b d/")
        self.do("mv -n @a @b")
        self.do("mv -n @a @raced", fault="LINK run=printf first >raced")
        self.do("mv -n @a @never", fault="REMOVE name=a status=ACCES", status=4)
        self.do("mv -n @a @a1")
        self.do("mv -n @b @b1", fault="LINK status=NOTSUPP")
        self.do("mv -n @d @d1")
        self.assertEqual(snapshot(self.remote), {"a1": b"a", "b1": b"b", "d1": False, "raced": b"first"})
        self.do("mv -n -f @a1 @b1")
        self.expect("b1 d1 raced")

    def test_ln(self):
        self.make("a b d/")
        self.do("ln @a @b @d")
        self.do("ln -s '../any *thing' @d")
        self.do("ln -s @a @absolute")
        self.assertEqual(self.stat("d/b").st_ino, self.stat("b").st_ino)
        self.assertEqual([os.readlink(self.remote / name) for name in ("d/any *thing", "absolute")],
                         ["../any *thing", "/export/a"])
        for words, status in ("@a @b", 1), ("-s x @b", 1), ("@gone @x", 3), ("a @x", 2), ("-s '' @x", 2):
            self.do(f"ln {words}", status=status)

    def test_ln_force(self):
        self.make("1/ 2/ a b")
        self.do("ln -s 1 @latest")
        self.do("ln -sfn 2 @latest")
        self.assertEqual(self.server.calls("REMOVE"), [])
        self.do("ln -f @a @b")
        self.do("ln -f @a @b")
        self.do("ln -sf a @a", status=1)
        self.do("ln -sfT x @1", status=1)
        self.assertEqual(snapshot(self.remote), {"1": False, "2": False, "a": b"a", "b": b"a", "latest": Path("2")})


class Attributes(Manage):
    def test_chmod_is_as_gnu(self):
        chance = random.Random(1)

        def clause() -> str:
            actions = (chance.choice("+-=") + chance.choice([*"ugo", "", "r", "wx", "X", "s", "t", "rwXst"])
                       for _ in range(chance.randint(1, 2)))
            return chance.choice(["", "u", "g", "o", "a", "go"]) + "".join(actions)

        self.make("file directory/ their_file their_directory/")
        for mode in ["644", "00755", "4711", "0"] + [",".join(clause() for _ in range(2)) for _ in range(60)]:
            start = chance.randrange(0o10000)
            for path in self.remote.iterdir():
                path.chmod(start)
            subprocess.run(["chmod", "--", mode, "their_file", "their_directory"], cwd=self.remote, capture_output=True)
            self.do(f"chmod -- {mode} @file @directory")
            self.assertEqual(self.modes("file directory"), self.modes("their_file their_directory"),
                             f"{start:o} {mode}")

    def test_chmod_operands(self):
        self.make("a b")
        self.do("chmod -w @a")
        self.do("chmod --reference @a @b")
        self.assertEqual(self.modes("a b"), "444 444")
        for mode in "8", "17777", "u", "u+q", "u+x,", "''", "64x":
            self.do(f"chmod {mode} @a", status=2)
        self.do("chmod 600 @gone @a", status=3)
        self.do("-o uid=4242 chmod 666 @a", status=4)
        self.assertEqual(self.modes("a"), "600")

    def test_chmod_tree(self):
        self.make("t/d/file t/skip/file outside")
        (self.remote / "t/link").symlink_to("../outside")
        self.do("chmod -R --exclude skip g+wX,o= @t")
        self.assertEqual(self.modes("t t/d t/d/file t/skip t/skip/file outside"), "770 770 660 755 644 644")
        self.do("chmod -R --type f 600 @t")
        self.assertEqual(self.modes("t t/d t/d/file"), "770 770 600")

    def test_chmod_opens_a_directory_before_listing_it(self):
        self.make("t/d/file")
        for name in "t/d/file", "t/d", "t":
            (self.remote / name).chmod(0)
        self.do("chmod -R u+rwX @t")
        self.assertEqual(self.modes("t t/d t/d/file"), "700 700 600")
        self.assertEqual([call.proc[:7] for call in self.server.calls("SETATTR", "READDIRPLUS") if call.name == "d"],
                         ["SETATTR", "READDIR"])

    def owners(self, names: str) -> str:
        return " ".join(self.lines("nfstool", "stat", "-c", "%u:%g", *map(self.url, names.split())))

    def test_chown(self):
        self.make("a b")
        me = pwd.getpwall()[-1]
        for owner, wanted in (("7:8", "7:8"), ("9", "9:8"), (":4000000000", "9:4000000000"), ("root:0", "0:0"),
                              (f"{me.pw_name}:", f"{me.pw_uid}:{me.pw_gid}")):
            self.do(f"-o uid=0 chown {owner} @a")
            self.assertEqual(self.owners("a"), wanted)
        self.do("-o uid=0 chown --reference @a @b")
        self.assertEqual(self.owners("b"), self.owners("a"))
        for owner in "no-such-user", ":no-such-group", "4294967295", ":", "4242:", "@b":
            self.do(f"chown {owner} @a", status=2)
        self.do("-o uid=4242 chown 1 @a", status=4)

    def test_chown_and_symlinks(self):
        self.make("t/file outside")
        (self.remote / "t/link").symlink_to("../outside")
        self.do("-o uid=0 chown 1:1 @t/link")
        self.do("-o uid=0 chown -R 2:2 @t")
        self.assertEqual(self.owners("t t/file t/link outside"), "2:2 2:2 2:2 1:1")
        self.do("-o uid=0 chown -h 3:3 @t/link")
        self.assertEqual(self.owners("t/link outside"), "3:3 1:1")

    def times(self, name: str) -> tuple[float, float]:
        return self.stat(name).st_atime, self.stat(name).st_mtime

    def test_touch(self):
        self.make("old")
        os.utime(self.remote / "old", (1, 2))
        self.do("touch -r @old @copy")
        self.assertEqual(self.times("copy"), (1, 2))
        self.do("touch -a -t 197001010001.05 @copy")
        self.do("touch -m -d 1970-01-01T00:00:09Z @copy")
        self.assertEqual(self.times("copy"), (65, 9))
        self.do(f"touch -r {self.remote}/copy @old")
        self.assertEqual(self.times("old"), (65, 9))
        self.do("touch @old @new", umask=0o027)
        self.do("touch -c @never")
        self.assertAlmostEqual(self.stat("old").st_mtime, time.time(), delta=600)
        self.assertEqual(self.modes("new"), "640")
        self.assertEqual(snapshot(self.remote), {"old": b"old", "copy": b"", "new": b""})

    def test_touch_symlink(self):
        (self.remote / "link").symlink_to("nothing")
        self.do("touch -h -t 7001010000 @link")
        self.assertEqual(self.stat("link").st_mtime, 0)
        self.do("touch -h @gone", status=3)

    def test_touch_refusals_make_no_file(self):
        for flags in "-d 1969-01-01", "-d 2200-01-01", "-d 2d", "-t 0230", "-t 202602301200", "-d now -t 01010000":
            self.do(f"touch {flags} @file", status=2)
        self.do("touch -r absent @file", status=3)
        self.do("touch @gone/file", status=3)
        self.expect("")
