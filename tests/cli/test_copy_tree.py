"""nfscp with trees: what is kept, what is chosen, and how many calls it takes."""
import os
import resource
import subprocess
from collections import Counter
from pathlib import Path

from copying import DIRECTIONS, CopyCase, mode, project, write
from harness import ANY_FAILURE, archive, differing, snapshot


def few_descriptors() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))


class Trees(CopyCase):
    def test_archive_keeps_everything(self):
        for direction in DIRECTIONS:
            source, dest, a, b = self.ends(direction)
            project(source)
            for _ in range(2):
                self.copy("-aT", a, b)
                self.assertEqual(differing(archive(dest), archive(source)), [], direction)

    def test_plain_copy_applies_the_umask_and_splits_hard_links(self):
        source = project(self.local / "src")
        (source / "empty").chmod(0o777)
        self.copy("-r", "src", self.url())
        dest = self.remote / "src"
        self.assertEqual(differing(snapshot(dest), snapshot(source)), [])
        self.assertEqual([mode(dest / name) for name in ("empty", "locked", "big")], [0o755, 0o555, 0o750])
        self.assertEqual((dest / "big").stat().st_nlink, 1)

    def test_where_a_directory_goes(self):
        write(self.local, {"d/x": b"1", "e/d/y": b"2"})
        self.copy("-r", "d", self.url("new"))
        self.copy("-r", "d/", "e/d", self.url("new"))
        self.copy("-r", "e/d/.", self.url("new"))
        self.assertEqual(snapshot(self.remote / "new"), {"x": b"1", "y": b"2", "d": False, "d/x": b"1", "d/y": b"2"})

    def test_directory_never_goes_into_itself(self):
        for root, operand in (self.local, "d"), (self.remote, "127.0.0.1:/export/d"):
            write(root, {"d/sub/x": b""})
            for dest in f"{operand}/sub/new", f"{operand}/..", f"{operand}/sub":
                self.copy("-r", operand, dest, status=1)
            self.assertEqual(snapshot(root), {"d": False, "d/sub": False, "d/sub/x": b""})

    def test_following_symlinks(self):
        for direction in "down", "up":
            source, dest, a, b = self.ends(direction)
            write(source, {"d/x": b"x"})
            for name, target in ("directory", "d"), ("file", "d/x"), ("dangling", "none"):
                (source / name).symlink_to(target)
            self.copy("-rLT", a, b, status=3)
            self.assertEqual(snapshot(dest),
                             {"d": False, "d/x": b"x", "directory": False, "directory/x": b"x", "file": b"x"})
            self.copy("-rLT", "--exclude=dangling", a, b)
            (source / "d/loop").symlink_to("..")
            self.copy("-rLT", a, b, status=1)
            self.copy("-r", f"{a}/directory", f"{b}/operand")
            self.assertEqual((dest / "operand").readlink(), Path("d"))

    def test_other_types_are_replaced_and_no_link_is_followed(self):
        for direction in "down", "up":
            source, dest, a, b = self.ends(direction)
            write(source, {"to_directory/x": b"new", "to_file": b"new", "empty": b"new", "full": b"new", "file/x": b""})
            write(dest.parent, {"outside/x": b"mine"})
            write(dest, {"full/x": b"old", "file": b"old"})
            (dest / "empty").mkdir()
            (dest / "to_directory").symlink_to("../outside")
            (dest / "to_file").symlink_to("../outside/x")
            self.assertIn("--delete", self.copy("-rT", a, b, status=1))
            self.assertEqual(snapshot(dest), snapshot(source) | {"full": False, "full/x": b"old"})
            self.assertEqual(snapshot(dest.parent / "outside"), {"x": b"mine"})

    def test_filters(self):
        for direction in "down", "up":
            source, dest, a, b = self.ends(direction)
            write(source, dict.fromkeys(("a.c", "s/b.c", "s/t/c.h", "o/d.o", ".nfscp-0123456789abcdef"), b""))
            os.utime(source / "a.c", (1e9, 1e9))
            dest.mkdir()
            for i, (flags, wanted) in enumerate((
                    ("", "a.c o o/d.o s s/b.c s/t s/t/c.h"), ("--include *.c", "a.c s s/b.c"),
                    ("--exclude s/ --exclude /a.c", "o o/d.o"), ("--max-depth 1", "a.c o s"),
                    ("--type d", "o s s/t"), ("--older 1d", "a.c"), ("--newer 1d --include *.c", "s s/b.c"))):
                self.copy("-a", *flags.split(), a, f"{b}/{i}")
                self.assertEqual(sorted(snapshot(dest / str(i))), wanted.split(), (direction, flags))

    def test_hard_links_are_confirmed_by_their_handles(self):
        write(self.remote, {"d/a": b"a", "d/b": b"b"})
        for name in "ab":
            os.utime(self.remote / "d" / name, (1e9, 1e9))
            os.link(self.remote / "d" / name, self.remote / name)
        self.copy("-a", self.url("d"), ".", fault="nfs fileid=7")
        self.assertEqual(snapshot(self.local / "d"), {"a": b"a", "b": b"b"})

    def test_bytes_arrive_where_hard_links_cannot_be_made(self):
        write(self.local, {"d/a": b"x"})
        os.link(self.local / "d/a", self.local / "d/b")
        self.copy("-a", "d", self.url(), fault="LINK status=NOTSUPP", status=1)
        self.assertEqual(snapshot(self.remote / "d"), {"a": b"x", "b": b"x"})

    def test_lost_replies_to_every_change(self):
        source = project(self.local / "src")
        faults = [f"{proc} nth=1 cut=after" for proc in ("MKDIR", "SYMLINK", "MKNOD", "LINK", "CREATE", "RENAME")]
        self.copy("-a", "src", self.url(), fault=faults)
        self.assertEqual(differing(archive(self.remote / "src"), archive(source)), [])

    def test_vanished_and_unopenable_entries(self):
        write(self.remote, {"d/a": b"a", "d/b": b"b"})
        unopenable = "READ name=a status=STALE", "GETATTR name=a status=STALE", "LOOKUP name=a status=NOENT"
        self.copy("-r", self.url("d"), "one", fault=unopenable, status=3)
        self.copy("-r", self.url("d"), "two", fault="READ name=a nth=1 run=rm d/a", status=7)
        self.assertEqual(snapshot(self.local), {"one": False, "one/b": b"b", "two": False, "two/b": b"b"})

    def test_no_name_from_a_server_leads_outside(self):
        self.put("d/victim", b"x")
        self.copy("-r", self.url("d"), "copy", fault="LIST alias=victim:../escaped", status=ANY_FAILURE)
        self.assertFalse((self.local / "escaped").exists())

    def test_deep_and_wide_with_few_descriptors(self):
        write(self.local, {f"src/{i}/{k}": b"x" for i in range(60) for k in range(3)})
        subprocess.run(["sh", "-c", f"for i in $(seq 100); do echo $i >f; mkdir {'n' * 60}; cd -P {'n' * 60}; done"],
                       cwd=self.local / "src", check=True)
        self.addCleanup(subprocess.check_call, ["rm", "-rf", self.local / "src", self.local / "copy"])
        self.copy("-a", "src", "copy", preexec_fn=few_descriptors)
        self.copy("-a", "--max-depth=30", "src", self.url("up"), preexec_fn=few_descriptors)
        self.copy("-a", self.url("up"), "down", preexec_fn=few_descriptors)
        self.tool("nfstool", "diff", "--content", "--max-depth=30", "src", "down")
        self.tool("nfstool", "diff", "--content", "src", "copy", preexec_fn=few_descriptors)
        self.assertEqual(len(self.lines("nfstool", "sum", "-r", "copy", preexec_fn=few_descriptors)), 280)

    def test_calls_for_each_small_file(self):
        write(self.local, {f"src/d/{i}": b"x" for i in range(100)})
        for source, dest, wanted in (("src", self.url("up"), {"CREATE", "WRITE", "RENAME"}),
                                     (self.url("up"), "down", {"READ", "GETACL"})):
            self.server.forget_calls()
            self.copy("-r", "-j8", source, dest)
            counts = Counter(call.proc for call in self.server.calls())
            per_file = {proc: round(count / 100) for proc, count in counts.items() if count > 20}
            self.assertEqual(per_file, dict.fromkeys(wanted, 1))


class Lists(CopyCase):
    def test_items_keep_their_directories(self):
        for direction in DIRECTIONS:
            source, dest, a, b = self.ends(direction)
            write(source, {"a/b/one": b"1", "a/b.c": b"2", "a/other": b"", "two ": b"3", "z/x": b""})
            items = b"\xef\xbb\xbftwo \r\n\r\n./a//b/one\r\na/b.c\na/b/one\nz/none"
            self.assertIn("z/none", self.copy("--files-from=-", a, b, stdin=items, status=3))
            self.assertEqual(snapshot(dest), {"a": False, "a/b": False, "a/b/one": b"1", "a/b.c": b"2", "two ": b"3"})

    def test_directory_brings_its_contents_only_with_r(self):
        write(self.remote, {"d/e/x": b"", "d/e/y": b"", "d/new\nline": b""})
        self.copy("-0", "--files-from=-", self.url(), "flat", stdin=b"d/e\0d/new\nline\0")
        self.assertEqual(sorted(snapshot(self.local / "flat")), ["d", "d/e", "d/new\nline"])
        actions = self.actions("-r", "--exclude=/d/e/y", "--files-from=-", self.url(), "deep", stdin=b"d/e\nd/e/x\n")
        self.assertEqual(actions, dict.fromkeys((".", "d", "d/e", "d/e/x"), "create"))

    def test_item_cannot_climb_out(self):
        self.put("d/x")
        self.assertIn("..", self.copy("--files-from=-", self.url("d"), "copy", stdin=b"x\n../d/x\n", status=2))
        self.assertEqual(snapshot(self.local), {})


class Shards(CopyCase):
    def test_shares_make_the_whole(self):
        source, dest, a, b = self.ends("across")
        project(source)
        shards = [self.start("nfscp", "-o", self.options, "-aT", f"--shard={k}/3", a, b) for k in (1, 2, 3)]
        self.assertEqual([shard.wait() for shard in shards], [0, 0, 0])
        self.assertEqual(differing(snapshot(dest), snapshot(source)), [])
        self.assertEqual(mode(dest / "locked"), 0o755)
        self.assertEqual(set(self.actions("-aT", "--sync", a, b).values()), {"metadata"})
        self.assertEqual(differing(archive(dest), archive(source)), [])

    def test_shares_follow_the_hash_in_the_manual(self):
        def share(path: str) -> int:
            value = 0xcbf29ce484222325
            for byte in path.encode():
                value = (value ^ byte) * 0x100000001b3 % 2**64
            return (value ^ value >> 32) % 4 + 1

        names = [f"d/{i}" for i in range(40)]
        write(self.remote, dict.fromkeys(names, b""))
        for k in range(1, 5):
            self.assertEqual(set(self.actions("-rT", "--dry-run", f"--shard={k}/4", self.url(), "copy")) - {".", "d"},
                             {name for name in names if share(name) == k})
