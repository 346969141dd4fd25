"""The flags that steer owners, modes, paths and the order of a mirror keep its guarantees."""
import os

from harness import MIB, archive, snapshot
from permissions import OWNER, TEAM
from routes import ALL, FROM_SERVER, MIRROR, TO_ANY_OWNER, TO_SERVER, RouteCase, each
from waiting import wait_until

FIRST = "-a", "--sync", "--delete-before"


class Owners(RouteCase):
    @each(TO_ANY_OWNER, ["-a", "-r"])
    def test_chown_keeps_the_mode_but_for_set_id(self, flag):
        self.source.put("t/file", mode=0o6750)
        self.copy(flag, "--sync", f"--chown={OWNER}:{TEAM}")
        self.assertEqual([self.dest.owner("t"), self.dest.owner("t/file")], [(OWNER, TEAM)] * 2)
        self.assertEqual(self.dest.mode("t/file"), 0o750)
        self.assertEqual(self.actions(flag, "--sync", f"--chown={OWNER}:{TEAM}"), {})
        self.assertEqual(self.actions(flag, "--sync", "--chown=7"), {".": "metadata", "file": "metadata"})

    @each(TO_SERVER, ["-p", "-f"])
    def test_a_group_that_is_refused_gives_no_other_its_rights(self, flag):
        self.source.put("t", mode=0o640)
        self.source.put("readable")
        self.dest.root.chmod(0o777)
        said = self.copy(flag, f"--chown=:{TEAM}", user={"uid": OWNER, "gid": OWNER, "groups": OWNER}, status=4)
        self.assertIn("cannot set the owner", said)
        self.assertEqual(self.dest.mode("t"), 0o600)

    @each(["across"], [(("--no-owner",), (0, TEAM), 0o660), (("--no-group",), (OWNER, os.getgid()), 0o600),
                       (("--no-group", "--chmod=g+r"), (OWNER, os.getgid()), 0o640),
                       (("--no-perms",), (OWNER, TEAM), 0o640)])
    def test_what_is_not_kept(self, case):
        flags, owner, mode = case
        self.source.put("t", mode=0o660)
        self.source.chown("t", OWNER, TEAM)
        self.copy("-p", "--sync", *flags)
        self.assertEqual((self.dest.owner("t"), self.dest.mode("t")), (owner, mode))
        self.assertEqual(self.dest.time("t"), self.source.time("t"))
        self.assertEqual(self.actions("-p", "--sync", *flags), {})

    @each(ALL)
    def test_chmod_without_p_obeys_the_umask_and_the_old_file(self):
        self.source.put("t/new", mode=0o600)
        self.source.put("t/old")
        self.dest.put("t/old", mode=0o600)
        self.copy("-r", "--chmod=a+rw", "--chmod=Fo=")
        self.assertEqual((self.dest.mode("t/new"), self.dest.mode("t/old")), (0o640, 0o600))


class Paths(RouteCase):
    @each(ALL, [(["t/file"], "a/b/name", "a/b/name"), (["t/file"], "a/b/", "a/b/file"), (["t"], "a/b", "a/b/file"),
                (["t"], "a/b/", "a/b/t/file"), (["t/."], "a/b/", "a/b/file"), (["t/.", "u"], "a/b", "a/b/file")])
    def test_mkpath(self, case):
        sources, dest, result = case
        self.source.put("t/file")
        self.source.put("u")
        command = "nfscp", "-r", "--mkpath", *map(self.source.at, sources), self.dest.at(dest)
        said = self.lines(*command, "--dry-run")
        self.assertEqual(snapshot(self.dest.root), {})
        done = self.tool(*command, "-v").stderr.decode().replace("created", "create").splitlines()
        self.assertEqual(set(said), {line for line in done if not line.startswith("nfscp:")})
        self.assertEqual((self.dest / result).read_bytes(), b"x")

    @each(ALL)
    def test_target_directory(self):
        self.source.put("a")
        self.source.put("b")
        command = "nfscp", self.source.at("a"), f"--target-directory={self.dest.at('d')}"
        self.tool(*command, status=3)
        self.tool(*command, "--mkpath")
        self.tool(*command, "--", self.source.at("b"))
        self.assertEqual(snapshot(self.dest.root), {"d": False, "d/a": b"x", "d/b": b"x"})

    @each(ALL)
    def test_the_last_of_dereference_and_its_opposite_counts(self):
        self.source.put("target")
        (self.source / "t").symlink_to("target")
        self.copy("--no-dereference", "-L")
        self.assertFalse((self.dest / "t").is_symlink())
        self.copy("-L", "--no-dereference")
        self.assertEqual(os.readlink(self.dest / "t"), "target")

    @each(FROM_SERVER)
    def test_one_file_system(self):
        self.source.put("t/mounted/inner")
        self.source.put("t/file")
        self.source.fault("nfs name=mounted fsid=77")
        self.dest.put("t/mounted/earlier")
        self.copy(*MIRROR, "-x")
        self.assertEqual(set(snapshot(self.dest / "t")), {"file", "mounted", "mounted/earlier"})


class DeleteBefore(RouteCase):
    def stale_mirror(self) -> None:
        self.source.put("t/d/new")
        self.dest.put("t/stale/file")

    @each(TO_SERVER)
    def test_it_makes_room_and_status_8_says_so(self):
        self.stale_mirror()
        self.dest.fault("WRITE status=NOSPC")
        self.assertIn("--delete-before", self.copy(*MIRROR, status=8))
        self.assertIn("stale", snapshot(self.dest / "t"))
        self.assertNotIn("--delete-before", self.copy(*FIRST, status=8))
        self.assertEqual(snapshot(self.dest / "t"), {"d": False})

    @each(ALL)
    def test_all_deletions_come_first(self):
        self.stale_mirror()
        self.assertEqual([record["action"] for record in self.records(*FIRST)[:4]], ["delete"] * 2 + ["create"] * 2)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))

    @each(ALL)
    def test_onto_nothing(self):
        self.source.put("t/file")
        self.assertEqual(self.foretold(*FIRST), ["create .", "create file"])

    @each(FROM_SERVER)
    def test_the_guards(self):
        self.stale_mirror()
        self.assertEqual(self.copy(*FIRST, "--max-delete=1", status=1).count("nothing was deleted"), 1)
        self.source.fault("LIST name=d nth=1 status=IO")
        self.copy(*FIRST, status=1)
        (self.source / "t/d").rename(self.source / "away")
        self.assertIn("--allow-empty", self.copy(*FIRST, status=1))
        self.assertEqual(set(snapshot(self.dest / "t")), {"d", "d/new", "stale", "stale/file"})

    @each(ALL)
    def test_a_name_that_comes_back_is_not_removed(self):
        self.source.put("t/z/1/2/late/file")
        self.source.put("t/data")
        self.copy(*FIRST)
        (self.source / "t/data").rename(self.source / "aside")
        self.watcher.fault(f"LIST name=late nth=1 run=cd {self.source.root} && mv aside t/data")
        self.assertNotIn("delete", self.actions(*FIRST).values())
        self.assert_rules_were_reached(self.watcher)


class Mirrors(RouteCase):
    @each(["up"])
    def test_a_time_that_dest_cannot_hold_blocks_no_deletion(self):
        self.source.put("t/d/ancient")
        self.source.put("t/read-long-ago")
        os.utime(self.source / "t/read-long-ago", (-5, 1e9))
        for name in "t/d/ancient", "t/d":
            self.source.set_time(name, -10**15)
        self.dest.put("t/stale")
        self.dest.put("t/d")
        self.assertIn("1970", self.copy(*MIRROR, status=1))
        self.assertEqual(snapshot(self.dest / "t"), snapshot(self.source / "t"))
        self.assertEqual(self.dest.time("t/read-long-ago"), 10**18)

    @each(ALL)
    def test_a_new_name_of_a_mirrored_file_is_only_linked(self):
        self.source.put("t/m/1/2/3/file", 1000)
        self.copy(*MIRROR)
        for name in "a", "z":
            os.link(self.source / "t/m/1/2/3/file", self.source / f"t/{name}")
        self.assertEqual(self.records(*MIRROR)[-1]["bytes"], 0)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))

    @each(ALL, ["--sync", "--delete"])
    def test_only_the_partial_file_of_a_dead_run_is_cleared_away(self, flag):
        self.source.put("slow", MIB)
        self.source.put("t/file")
        self.dest.put("t/.nfscp-0123456789abcdef-00000000ffffff")
        self.copy("-r", flag)
        before = set(snapshot(self.dest / "t"))
        tool = self.start("nfscp", "--limit-rate=1", self.source.at("slow"), self.dest.at("t/slow"))
        wait_until(lambda: set(snapshot(self.dest / "t")) > before)
        self.assertNotIn("delete", self.actions("-r", flag).values())
        tool.kill()
        tool.wait()
        self.assertIn("delete", self.actions("-r", flag).values())
        self.assertEqual(set(snapshot(self.dest / "t")), before)
