"""No copy is more open than its source, or than the file that it replaces."""
import os

from acls import acl_of, set_acl
from harness import ANY_FAILURE, archive, snapshot
from permissions import GUEST, GUESTS, OWNER, STRANGER, TEAM, grants, permissions
from routes import ALL, ANY_STATUS, FROM_SERVER, MIRROR, THEN, TO_ANY_OWNER, TO_SERVER, RouteCase, each

ACLS = {
    "one-user": f"u::rwx,u:{GUEST}:rw-,g::---,m::rw-,o::---",
    "one-group": f"u::rwx,g::r--,g:{GUESTS}:rwx,m::rwx,o::---",
    "user-shut-out": f"u::rwx,u:{GUEST}:---,g::r-x,m::r-x,o::r-x",
    "group-shut-out": f"u::rwx,g::rw-,g:{GUESTS}:---,m::rw-,o::r--",
    "narrow-mask": f"u::rwx,u:{GUEST}:rwx,g::rwx,m::r--,o::rw-",
    "mask-alone": "u::rwx,g::r--,m::rwx,o::---",
    "long": ",".join(["u::rwx", *(f"u:{4000 + i}:r--" for i in range(200)), "g::---,m::r--,o::---"]),
}
PASSED_DOWN = f"u::rwx,g::r-x,g:{GUESTS}:rwx,m::rwx,o::---"
OUTSIDER: dict[str, object] = {"uid": OWNER, "gid": OWNER, "groups": OWNER}
MEMBER = OUTSIDER | {"groups": TEAM}


class AclCase(RouteCase):
    def plant(self) -> None:
        """A file and a directory for each ACL."""
        for name, acl in ACLS.items():
            self.source.put(f"t/{name}.d/{name}")
            set_acl(self.source / f"t/{name}.d/{name}", acl)
            set_acl(self.source / f"t/{name}.d", acl)

    def assert_same_permissions(self) -> None:
        self.assertEqual(permissions(self.dest / "t"), permissions(self.source / "t"))

    def assert_whole_and_no_more_open(self) -> None:
        self.assertEqual(snapshot(self.dest / "t"), snapshot(self.source / "t"))
        for name in snapshot(self.source / "t"):
            self.assertLessEqual(grants(self.dest / "t" / name), grants(self.source / "t" / name), name)


class KeptAcls(AclCase):
    @each(ALL, ["-a", "-rp"])
    def test_exactly(self, flag):
        self.plant()
        os.mkfifo(self.source / "t/fifo")
        (self.source / "t/link").symlink_to("fifo")
        set_acl(self.source / "t/fifo", ACLS["one-user"])
        set_acl(self.source / "t", PASSED_DOWN, default=True)
        set_acl(self.source / "t/long.d", "u::rwx,g::---,o::---", default=True)
        self.copy(flag)
        self.assert_same_permissions()
        self.assertEqual(self.differences(status=0), set())

    @each(ALL)
    def test_what_the_destination_passes_down_is_dropped(self):
        self.source.put("t/d/file", mode=0o640)
        os.mkfifo(self.source / "t/fifo", 0o640)
        set_acl(self.dest.root, PASSED_DOWN, default=True)
        self.copy("-a")
        self.assert_same_permissions()

    @each(ALL, [(), ("--inplace",)])
    def test_p_drops_the_acl_of_the_old_file(self, flags):
        self.source.put("t", b"new", 0o640)
        self.dest.put("t")
        set_acl(self.dest / "t", ACLS["one-user"])
        self.copy("-p", *flags)
        self.assert_same_permissions()

    @each(ALL)
    def test_diff_sees_and_sync_mends_an_acl_alone(self):
        for name in "added", "removed", "changed", "default-added/x", "default-removed/x":
            self.source.put(f"t/{name}", mode=0o760)
        for name in "removed", "changed":
            set_acl(self.source / "t" / name, ACLS["one-user"])
        set_acl(self.source / "t/default-removed", PASSED_DOWN, default=True)
        self.copy(*MIRROR)
        set_acl(self.source / "t/added", ACLS["one-user"])
        set_acl(self.source / "t/removed", "u::rwx,g::rw-,o::---")
        set_acl(self.source / "t/changed", ACLS["one-user"].replace(str(GUEST), str(STRANGER)))
        set_acl(self.source / "t/default-added", PASSED_DOWN, default=True)
        set_acl(self.source / "t/default-removed", "", default=True)
        changed = {"added", "removed", "changed", "default-added", "default-removed"}
        self.assertEqual(self.differences(), changed)
        self.assertEqual(self.actions(*MIRROR), dict.fromkeys(changed, "metadata"))
        self.assert_same_permissions()
        self.assertEqual(self.actions(*MIRROR), {})

    @each(FROM_SERVER)
    def test_a_source_that_serves_none_is_no_failure(self):
        self.source.put("t/file", mode=0o664)
        self.source.fault("no-acl")
        self.copy("-a")
        self.assert_same_permissions()

    @each(TO_SERVER)
    def test_a_destination_that_serves_none_takes_plain_files(self):
        self.source.put("t/file", mode=0o664)
        self.dest.put("t/file", b"old")
        self.dest.fault("no-acl")
        self.copy("-a")
        self.assert_same_permissions()
        self.assertEqual(self.differences(status=0), set())


class LostAcls(AclCase):
    @each(TO_SERVER, ["no-acl", "SETACL status=NOTSUPP"])
    def test_the_mode_is_narrowed_and_the_run_fails(self, rule):
        self.plant()
        self.dest.fault(rule)
        for _ in range(2):
            self.assertIn("--no-acls", self.copy(*MIRROR, status=1))
            self.assert_whole_and_no_more_open()
        self.assertIn("one-user.d/one-user", self.differences())

    @each(ALL)
    def test_no_acls_accepts_the_loss_and_still_narrows(self):
        self.plant()
        self.copy(*MIRROR, "--no-acls")
        self.assert_whole_and_no_more_open()
        self.assertEqual(self.dest.mode("t/one-group.d/one-group"), 0o740)
        self.assertEqual(self.actions(*MIRROR, "--no-acls"), {})

    @each(TO_SERVER)
    def test_a_default_acl_counts(self):
        self.source.put("t/file")
        set_acl(self.source / "t", PASSED_DOWN, default=True)
        self.dest.fault("no-acl")
        self.copy("-a", status=1)
        self.copy("-a", "--no-acls")

    @each(ALL, [("-r",), ("-r", "--sync"), ("-r", "--inplace"), ("-r", "--resume")])
    def test_a_plain_copy_is_narrowed(self, flags):
        self.plant()
        self.copy(*flags, umask=0)
        self.assert_whole_and_no_more_open()

    @each(FROM_SERVER, ["-a", "-r"])
    def test_an_acl_that_cannot_be_read_opens_nothing(self, flag):
        self.source.put("t/file")
        set_acl(self.source / "t/file", ACLS["one-user"])
        self.source.fault("GETACL name=file status=IO")
        self.copy(flag, status=1 if flag == "-a" else (0, 1))
        for copy in (self.dest / "t").iterdir():
            self.assertLessEqual(grants(copy), grants(self.source / "t/file"))

    @each(["across"], [0o640, 0o604, 0o2775])
    def test_p_narrows_where_the_group_cannot_be_kept(self, mode):
        self.source.put("t")
        self.source.chown("t", OWNER, TEAM)
        (self.source / "t").chmod(mode)
        self.copy("-p", user=OUTSIDER | {"gid": GUESTS})
        self.assertEqual(self.dest.owner("t"), (OWNER, GUESTS))
        self.assertLessEqual(grants(self.dest / "t", GUESTS), grants(self.source / "t", TEAM))
        self.assertFalse(self.dest.mode("t") & 0o2000)

    @each(TO_SERVER, [("-p",), (), ("--resume",)])
    def test_the_partial_file_of_a_private_source_is_private(self, flags):
        self.source.put("t")
        set_acl(self.source / "t", ACLS["one-user"])
        self.dest.fault("WRITE run=find . -type f -printf '%m\\n' >>../modes")
        self.copy(*flags, umask=0)
        modes = (self.dest / "../modes").read_text().split()
        self.assertEqual({int(mode, 8) & 0o077 for mode in modes}, {0})


class DefaultAcls(AclCase):
    @each(ALL, [PASSED_DOWN, "u::rwx,g::rwx,o::r-x"], [(), ("--inplace",)])
    def test_they_replace_the_umask_as_for_mkdir_and_open(self, acl, flags):
        self.source.put("t/d/file", mode=0o666)
        self.source.put("t/private", mode=0o600)
        (self.source / "t/d").chmod(0o777)
        set_acl(self.dest.root, acl, default=True)
        (self.dest / "by-hand").mkdir(0o755)
        (self.dest / "by-hand/d").mkdir(0o777)
        (self.dest / "by-hand/d/file").touch(0o666)
        (self.dest / "by-hand/private").touch(0o600)
        self.copy("-r", *flags, umask=0o077)
        self.assertEqual(permissions(self.dest / "t"), permissions(self.dest / "by-hand"))

    @each(["up"])
    def test_they_replace_the_umask_for_standard_input(self):
        set_acl(self.dest.root, PASSED_DOWN, default=True)
        (self.dest / "by-shell").touch()
        self.tool("nfscp", "-", self.dest.at("t"), stdin=b"x", umask=0o077)
        self.assertEqual(permissions(self.dest / "t"), permissions(self.dest / "by-shell"))

    @each(ALL)
    def test_elsewhere_the_umask_applies(self):
        self.source.put("t/file", mode=0o666)
        self.copy("-r", umask=0o027)
        self.assertEqual((self.dest.mode("t"), self.dest.mode("t/file")), (0o750, 0o640))


class Replacing(RouteCase):
    def old_file(self, mode: int, uid: int = OWNER) -> None:
        self.source.put("t", b"new", 0o666)
        self.dest.put("t", b"older", mode)
        self.dest.chown("t", uid, TEAM)

    def assert_file(self, content: bytes, mode: int, owner: tuple[int, int]) -> None:
        self.assertEqual((snapshot(self.dest.root), self.dest.mode("t"), self.dest.owner("t")),
                         ({"t": content}, mode, owner))

    @each(TO_ANY_OWNER, [(), ("--sync",), ("--resume",), ("--verify",)])
    def test_keeps_owner_group_and_mode(self, flags):
        self.old_file(0o640)
        self.copy(*flags)
        self.assert_file(b"new", 0o640, (OWNER, TEAM))

    @each(TO_ANY_OWNER)
    def test_mode_sets_the_mode_alone(self):
        self.old_file(0o640)
        self.copy("--mode=660")
        self.assert_file(b"new", 0o660, (OWNER, TEAM))

    @each(ALL, ["", ACLS["one-user"], ACLS["group-shut-out"]])
    def test_keeps_the_acl_or_its_absence_below_a_default_acl(self, acl):
        self.source.put("t", b"new")
        self.dest.put("t", mode=0o640)
        set_acl(self.dest / "t", acl)
        set_acl(self.dest.root, PASSED_DOWN, default=True)
        before = permissions(self.dest.root)
        self.copy()
        self.assertEqual((permissions(self.dest.root), snapshot(self.dest.root)), (before, {"t": b"new"}))

    @each(["down"], [(), ("-p",)])
    def test_keeps_extended_attributes(self, flags):
        self.source.put("t", b"new")
        self.dest.put("t")
        wanted = {"user.origin": b"a\0b", "user.empty": b""}
        for name, value in wanted.items():
            os.setxattr(self.dest / "t", name, value)
        (self.dest / "t").chmod(0o444)
        self.copy(*flags)
        self.assertEqual({name: os.getxattr(self.dest / "t", name) for name in wanted}, wanted)

    @each(TO_SERVER, [0o640, 0o604, 0o664])
    def test_the_old_file_stays_if_its_group_matters_and_cannot_be_kept(self, mode):
        self.old_file(mode)
        self.assertIn("--inplace", self.copy(user=OUTSIDER, status=4))
        self.assert_file(b"older", mode, (OWNER, TEAM))
        self.copy("--inplace", user=OUTSIDER)
        self.assert_file(b"new", mode, (OWNER, TEAM))

    @each(TO_SERVER, [0o600, 0o644])
    def test_a_group_that_decides_nothing_may_change(self, mode):
        self.old_file(mode)
        self.copy(user=OUTSIDER)
        self.assert_file(b"new", mode, (OWNER, OWNER))

    @each(TO_SERVER)
    def test_an_owner_that_cannot_be_kept_is_no_failure(self):
        self.old_file(0o660, uid=GUEST)
        self.copy(user=MEMBER)
        self.assert_file(b"new", 0o660, (OWNER, TEAM))

    @each(TO_SERVER)
    def test_a_group_that_the_server_silently_ignores(self):
        self.old_file(0o640)
        self.dest.fault("ignore-owner")
        self.copy(status=4)
        self.assert_file(b"older", 0o640, (OWNER, TEAM))

    @each(TO_SERVER, ["SETACL status=PERM", "SETACL status=NOTSUPP"])
    def test_the_old_file_stays_if_its_acl_cannot_be_kept(self, rule):
        self.source.put("t", b"new")
        self.dest.put("t", b"old")
        set_acl(self.dest / "t", ACLS["user-shut-out"])
        self.dest.fault(rule)
        self.assertIn("--inplace", self.copy(status=4))
        self.assertEqual((snapshot(self.dest.root), acl_of(self.dest / "t")), ({"t": b"old"}, ACLS["user-shut-out"]))


class ServersWord(RouteCase):
    @each(TO_SERVER, [("-p",), ("--mode=600",), ("-p", "--resume"), ("-p", "-n")])
    def test_a_file_that_came_out_more_open_is_not_published(self, flags):
        self.source.put("t", b"secret", 0o600)
        self.dest.fault("fixed-mode=0644")
        self.copy(*flags, status=ANY_FAILURE)
        self.assertNotIn(b"secret", snapshot(self.dest.root).values())
        self.assertFalse((self.dest / "t").exists())

    @each(TO_SERVER)
    def test_nor_does_it_replace_a_private_file(self):
        self.source.put("t", b"new")
        self.dest.put("t", b"old", 0o600)
        self.dest.fault("fixed-mode=0644")
        self.copy(status=ANY_FAILURE)
        self.assertEqual((snapshot(self.dest.root), self.dest.mode("t")), ({"t": b"old"}, 0o600))

    @each(TO_SERVER, ["t", "t/file"])
    def test_a_mode_that_sync_could_not_mend_fails(self, name):
        self.source.put("t/file", mode=0o755)
        self.copy(*MIRROR)
        (self.source / name).chmod(0o700)
        self.dest.fault("fixed-mode=0755")
        self.copy(*MIRROR, status=ANY_FAILURE)

    @each(TO_SERVER, ["fixed-mode=0755", "refuse-mode"])
    def test_a_copy_that_asks_for_no_modes_succeeds_and_keeps_times(self, rule):
        self.source.put("t/d/file", mode=0o444)
        self.source.set_time("t/d/file")
        self.dest.fault(rule)
        self.copy("-r", "--sync")
        self.assertEqual(self.dest.time("t/d/file"), THEN)
        self.assertEqual(self.actions("-r", "--sync"), {})

    @each(TO_SERVER)
    def test_a_refused_mode_does_not_cost_the_times(self):
        self.source.put("t/file")
        self.dest.put("t/file", mode=0o600)
        self.source.set_time("t/file")
        self.dest.fault("refuse-mode")
        said = self.copy("-a", "--sync", "--content", status=ANY_FAILURE)
        self.assertEqual(self.dest.time("t/file"), THEN)
        self.assertNotIn("squash", said)

    @each(["across"], [(OWNER, TEAM), (0, TEAM)])
    def test_an_ignored_owner_fails_without_blaming_root_squash(self, owner):
        self.source.put("t")
        self.source.chown("t", *owner)
        self.dest.fault("ignore-owner")
        self.assertNotIn("squash", self.copy("-p", status=ANY_FAILURE))

    @each(["up"], [("chmod", "600"), ("chown", f"{OWNER}"), ("chown", f":{TEAM}")], [(), ("-R",)])
    def test_nfstool_fails_when_a_change_did_not_take(self, command, flags):
        self.dest.put("t")
        self.dest.fault("fixed-mode=0644 ignore-owner")
        self.tool("nfstool", command[0], *flags, command[1], self.dest.at("t"), status=ANY_FAILURE)

    @each(["across"])
    def test_a_change_of_group_alone_is_mended_when_uid_is_given(self):
        self.source.put("t/file")
        self.source.chown("t/file", OWNER, OWNER)
        self.copy(*MIRROR, user=MEMBER)
        self.source.chown("t/file", OWNER, TEAM)
        self.assertEqual(self.actions(*MIRROR, user=MEMBER), {"file": "metadata"})
        self.assertEqual(self.dest.owner("t/file"), (OWNER, TEAM))


class OtherNames(RouteCase):
    @each(ALL, ["mode", "time", "acl"], [1, 2])
    def test_metadata_does_not_reach_a_link_outside(self, change, names):
        self.source.put("t/file", mode=0o600)
        if names == 2:
            os.link(self.source / "t/file", self.source / "t/twin")
        self.copy(*MIRROR)
        (self.dest / "yesterday").mkdir()
        os.link(self.dest / "t/file", self.dest / "yesterday/file")
        kept = self.dest.mode("yesterday/file"), self.dest.time("yesterday/file"), ""
        if change == "mode":
            (self.source / "t/file").chmod(0o644)
        elif change == "time":
            self.source.set_time("t/file")
        else:
            set_acl(self.source / "t/file", ACLS["one-user"])
        self.copy(*MIRROR, "--content")
        self.assertEqual((self.dest.mode("yesterday/file"), self.dest.time("yesterday/file"),
                          acl_of(self.dest / "yesterday/file")), kept)
        self.assertEqual(archive(self.dest / "t"), archive(self.source / "t"))
        self.assertEqual(permissions(self.dest / "t"), permissions(self.source / "t"))

    def link_to_outside(self) -> None:
        self.dest.put("outside")
        self.dest.set_time("outside", 10**18)
        (self.source / "t").mkdir()
        (self.source / "t/link").symlink_to("../outside")
        self.source.set_time("t/link")

    @each(TO_SERVER)
    def test_a_symlinks_times_do_not_reach_its_target(self):
        self.link_to_outside()
        self.dest.fault("follow-times")
        for _ in range(2):
            self.copy(*MIRROR)
            self.assertEqual(self.dest.time("outside"), 10**18)
        self.assertEqual(snapshot(self.dest / "t"), snapshot(self.source / "t"))

    @each(ALL)
    def test_a_symlinks_times_are_kept_where_they_can_be(self):
        self.link_to_outside()
        self.copy("-a")
        self.assertEqual((self.dest.time("t/link"), self.dest.time("outside")), (THEN, 10**18))

    @each(TO_SERVER)
    def test_an_error_in_setting_them_is_reported(self):
        self.link_to_outside()
        self.dest.fault("SETATTR name=link status=IO")
        done = self.tool("nfscp", "-a", *self.operands("t"), status=ANY_STATUS)
        self.assertEqual(done.returncode, 0 if self.dest.time("t/link") == THEN else 1)

    @each(["up"], ["follow-times", "ignore-times"])
    def test_touch_h_fails_where_they_would_not_be_kept(self, rule):
        self.dest.put("target")
        self.dest.set_time("target")
        (self.dest / "link").symlink_to("target")
        self.dest.fault(rule)
        self.tool("nfstool", "touch", "-h", "-d", "2001-02-03", self.dest.at("link"), status=ANY_FAILURE)
        self.assertEqual(self.dest.time("target"), THEN)
