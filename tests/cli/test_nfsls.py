"""nfsls: formats, orders, trees and exports."""
import fcntl
import json
import os
import pty
import random
import struct
import subprocess
import termios
import time
from contextlib import suppress
from typing import Any

from harness import Case


class Listing(Case):
    def ls(self, *args: object, **how: Any) -> list[str]:
        return self.lines("nfsls", *args, **how)

    def records(self, *args: object) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.tool("nfsls", "--json", *args).stdout.decode().splitlines()]

    def on_terminal(self, width: int, *args: object, **env: str) -> list[str]:
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, width, 0, 0))
        self.tool("nfsls", *args, stdout=terminal, env={"TERM": "xterm", "NO_COLOR": ""} | env)
        os.close(terminal)
        shown = b""
        with suppress(OSError):
            while more := os.read(reader, 4096):
                shown += more
        return shown.decode().splitlines()

    def make(self, *files: tuple[str, int, float]) -> None:
        for name, size, mtime in files:
            self.put(name, size)
            os.utime(self.remote / name, (mtime, mtime))


class Formats(Listing):
    def test_long_is_as_ls(self):
        self.make(("old", 1234, 1e9), ("future", 5_000_000, 4e9), ("recent", 1023, time.time() - 9e4),
                  ("edge", 10_239, 1e9 + 30))
        (self.remote / "old").chmod(0o7644)
        (self.remote / "recent").chmod(0o7751)
        (self.remote / "link").symlink_to("old")
        (self.remote / "directory").mkdir()
        os.mkfifo(self.remote / "pipe")
        env = {"TZ": "XYZ-5:30", "LC_ALL": "C"}
        for flags in "-l", "-n", "-lh", "-lL", "-lSr":
            wanted = subprocess.check_output(["ls", flags, self.remote], text=True, env=os.environ | env)
            self.assertEqual(self.ls(flags, self.url(), env=env), wanted.splitlines(), flags)

    def test_json(self):
        self.put(".file", 5)
        os.utime(self.remote / ".file", ns=(0, 4_102_444_800_123_456_789))
        (self.remote / "link").symlink_to(".file")
        local = (self.remote / ".file").stat()
        file, link = self.records(self.url())
        self.assertEqual(set(file) - {"fsid", "fileid", "ctime"}, set(wanted := {
            "path": ".file", "name": ".file", "url": self.url(".file"), "type": "file", "size": 5, "mode": "0644",
            "used": local.st_blocks * 512, "nlink": 1, "uid": local.st_uid, "gid": local.st_gid,
            "atime": "1970-01-01T00:00:00.000000000Z", "mtime": "2100-01-01T00:00:00.123456789Z"}))
        self.assertEqual(file, file | wanted)
        self.assertTrue(file["fsid"].isdigit() and file["fileid"].isdigit())
        self.assertEqual((link["type"], link["target"]), ("symlink", ".file"))

    def test_odd_names_stay_exact(self):
        names = sorted([b'q"\\', b"line\nbreak", b"latin\xe9", b"\xed\xa0\x80", b"\xc0\xaf", b"a%20?*#",
                        "é語\u2028\x85😀".encode()])
        for name in names:
            self.put(os.fsdecode(name), name)
        records = self.records(self.url())
        self.assertEqual([record["name"] for record in records], [name.decode(errors="replace") for name in names])
        self.assertEqual([self.tool("nfscat", record["url"]).stdout for record in records], names)
        self.assertEqual(self.ls("--url", self.url()), [record["url"] for record in records])
        self.assertEqual(self.tool("nfsls", "-0", self.url()).stdout, b"\0".join(names) + b"\0")

    def test_columns(self):
        for name in "a", "bbbbbb", "c", "d", "語語":
            self.put(name)
        self.assertEqual(self.on_terminal(80, self.url()), ["a  bbbbbb  c  d  語語"])
        self.assertEqual(self.on_terminal(18, self.url()), ["a       c  語語", "bbbbbb  d"])
        self.assertEqual(self.on_terminal(3, self.url()), self.ls(self.url()))
        self.assertEqual(self.on_terminal(80, "-1", self.url()), self.ls(self.url()))

    def test_colours(self):
        self.put("d/file")
        blue = ["\x1b[01;34md\x1b[0m"]
        self.assertEqual(self.on_terminal(80, self.url()), blue)
        for flag, wanted in ("--color", blue), ("--color=yes", blue), ("--color=none", ["d"]), ("--color=tty", ["d"]):
            self.assertEqual(self.ls(flag, self.url()), wanted, flag)
        self.assertEqual(self.on_terminal(80, "--color=never", self.url()), ["d"])
        self.assertEqual(self.on_terminal(80, self.url(), NO_COLOR="1"), ["d"])
        self.assertIn("auto", self.fails(2, "nfsls", "--color=pink", self.url()))

    def test_terminal_gets_no_control_characters(self):
        (self.remote / "a\x1b[2J").symlink_to("b\x07")
        self.assertRegex(self.on_terminal(80, "-l", "--color=never", self.url())[1], r"(?i) a\\x1b\[2J -> b\\x07$")

    def test_json_escapes_what_a_terminal_would_obey(self):
        self.put("a\x1b\x7f\x9b\u202eé")
        self.assertIn('"name":"a\\u001b\\u007f\\u009b\\u202eé"', self.ls("--json", self.url())[0])

    def test_names_need_no_attributes(self):
        self.put("file")
        self.ls(self.url())
        self.assertEqual({call.proc for call in self.server.calls("READDIR", "READDIRPLUS")}, {"READDIR"})


class Choice(Listing):
    def test_orders(self):
        self.make(("b", 30, 1e9), ("a", 10, 3e9), ("C", 20, 2e9), (".h", 0, 0), ("d", 10, 3e9))
        for flags, names in (("-1", "C a b d"), ("-a", ".h C a b d"), ("-A", ".h C a b d"), ("-r", "d b a C"),
                             ("-S", "b C a d"), ("-t", "a d C b"), ("-tr", "b C d a"), ("-tS", "b C a d")):
            self.assertEqual(self.ls(flags, self.url()), names.split(), flags)
        self.assertCountEqual(self.ls("-U", self.url()), "Cabd")

    def test_orders_of_many_names_with_long_common_starts(self):
        chance = random.Random(1)
        for _ in range(600):
            name = "start" + "".join(chance.choices("a-.0é", k=chance.randrange(14)))
            self.make((name, chance.choice((0, 1, 255, 256, 70_000)), 1e9 + chance.randrange(2000) / 4))
        for flags in "-1", "-r", "-S", "-Sr", "-t", "-tr":
            wanted = subprocess.check_output(["ls", flags, self.remote], env=os.environ | {"LC_ALL": "C"})
            self.assertEqual(self.tool("nfsls", flags, self.url()).stdout, wanted, flags)

    def test_matches_sort_by_their_bytes(self):
        for name in "a/x", "a-b/x", "a.b/x":
            self.put(name)
        self.assertEqual(self.ls(self.url("a*/x")), ["/export/a-b/x", "/export/a.b/x", "/export/a/x"])

    def test_operands(self):
        for name in "x/1", "y/2", "f":
            self.put(name)
        x, y, f = map(self.url, "xyf")
        self.assertEqual(self.ls(y, f, x), ["/export/f", "", f"{x}:", "1", "", f"{y}:", "2"])
        self.assertEqual(self.ls("--url", y, x), [self.url("x/1"), self.url("y/2")])
        self.assertEqual(self.ls("-d", self.url(".//x/"), self.url()), ["/export", "/export/x"])
        self.assertEqual(self.ls(self.url("gone"), x, status=3), [f"{x}:", "1"])
        self.assertEqual(self.ls("--files-from", "-", stdin=f.encode()), ["/export/f"])

    def test_symlink_operands(self):
        self.put("d/file")
        (self.remote / "link").symlink_to("d")
        (self.remote / "dangling").symlink_to("nothing")
        self.assertEqual(self.ls(self.url("link")), ["file"])
        self.assertRegex(self.ls("-l", self.url("link"))[0], " /export/link -> d$")
        self.assertRegex(self.ls("-l", self.url("link/"))[1], " file$")
        self.assertEqual(self.ls(self.url("dangling")), ["/export/dangling"])
        self.fails(3, "nfsls", "-L", self.url("dangling"))

    def test_wildcards(self):
        self.make(("a/app", 1, 2e9), ("b/app", 1, 3e9), ("[c]/app", 1, 1e9))
        self.assertEqual(self.ls(self.url("[ab]")), ["/export/a", "/export/b"])
        self.assertEqual(self.ls("-R", self.url("a*")), ["/export/a", "/export/a/app"])
        self.assertEqual(self.ls(self.url("[c]")), ["app"])
        self.assertEqual(self.ls("-t", "--url", "--limit", 1, self.url("*/app")), [self.url("b/app")])
        self.assertEqual(self.ls("--older", "2010-01-01", self.url("*/app")), ["/export/[c]/app"])

    def test_tree(self):
        for name in "a/x", "a/s/y", "a.txt", "b/.z", "b/.nfscp-0123456789abcdef", ".snapshot/old":
            self.put(name)
        (self.remote / "b/up").symlink_to("../a/s")
        everything = ".snapshot a a/s a/s/y a/x a.txt b b/.z b/up".split()
        self.assertEqual(self.ls("-R", self.url()), everything)
        self.assertCountEqual(self.ls("-RU", self.url()), everything)
        self.assertEqual([line.split()[8] for line in self.ls("-Rl", self.url())], everything)
        self.assertEqual(self.ls("-Rr", self.url()), "b b/up b/.z a.txt a a/x a/s a/s/y .snapshot".split())
        self.assertEqual(self.ls("-RL", self.url("b")), [".z", "up", "up/y"])
        self.assertEqual(self.ls("-R", self.url(".snapshot")), ["old"])
        self.assertIn(".nfscp-0123456789abcdef", self.ls("-a", self.url("b")))
        for flags, names in (("--max-depth 1", ".snapshot a a.txt b"),
                             ("--type l --type F", "a/s/y a/x a.txt b/.z b/up"),
                             ("--type f --exclude s/ --include a/", "a/x"), ("--limit 2", ".snapshot a")):
            self.assertEqual(self.ls("-R", *flags.split(), self.url()), names.split(), flags)

    def test_limit_across_a_tree(self):
        self.put("small", 1)
        self.put("d/large", 9)
        for i in range(4500):
            os.link(self.remote / "small", self.remote / f"d/{i}")
        self.assertEqual(self.ls("-RS", "--type", "f", "--limit", 2, self.url()), ["d/large", "d/0"])
        self.fails(3, "nfsls", "-Rt", "--include", "*.zip", "--limit", 1, self.url())
        self.fails(2, "nfsls", "--limit", 0, self.url())

    def test_unreachable_is_not_an_empty_result(self):
        self.fails(5, "nfsls", "--limit", 1, "--timeout", 1, self.url(), fault="LIST drop=call")

    def test_unreadable_directory(self):
        self.put("closed/secret")
        self.put("open/file")
        (self.remote / "closed").chmod(0o700)
        done = self.tool("nfsls", "-R", self.url(uid=4242), status=4)
        self.assertEqual(done.stdout.split(), [b"closed", b"open", b"open/file"])
        self.assertIn(b"/export/closed", done.stderr)

    def test_exports(self):
        self.serve("--export", "/srv/b", "--export", "/srv/a")
        host = self.url(export="")
        self.assertEqual(self.ls(host), ["/srv/a", "/srv/b"])
        self.assertEqual(self.ls("-r", "--limit", 1, "--url", host), [self.url(export="/srv/b")])
        self.assertRegex(self.ls("-l", host)[0], r"^/srv/a  \S+$")
        self.assertEqual(list(self.records(host)[0]), ["path", "name", "url", "type", "clients"])
        self.assertEqual(self.ls(self.url(export="/")), ["srv"])
        self.assertEqual(self.ls(self.url(export="/srv")), ["a", "b"])
        self.fails(2, "nfsls", "--include", "a", host)
        self.assertIn("hint:", self.fails(1, "nfsls", host, fault="EXPORT reject=PROC_UNAVAIL"))
