"""NFSv4's ACLs and extended attributes in the tools. The kernel's server shows a POSIX ACL as an NFSv4 one."""
import os
import unittest

from acls import set_acl
from real import VERSION, RealCase

SHUT_OUT = "u::rw-,u:4002:---,g::r--,m::r--,o::r--"


class AttrsCase(RealCase):
    def setUp(self) -> None:
        super().setUp()
        self.tool("nfstool", "mkdir", self.url(self.own))

    def at(self, name: str) -> str:
        return self.url(f"{self.own}/{name}")

    def upload(self, name: str, mode: str = "644") -> str:
        self.put_local("plain", b"x")
        self.tool("nfscp", "--mode", mode, "plain", self.at(name))
        return self.at(name)

    def unreadable(self, name: str) -> str:
        """A file that user 4001 may write and replace, but not read."""
        self.tool("nfstool", "chown", "4001:4001", self.url(self.own), self.upload(name, "200"))
        return self.at(name)

    def mode(self, name: str) -> str:
        return self.there(f"stat -c %a {self.own}/{name}")

    def output(self, *words: str, status: int = 0) -> str:
        return self.tool(*words, status=status).stdout.decode()

    def acl(self, name: str) -> list[str]:
        return self.output("nfstool", "getfacl", "-cn", self.at(name)).split()


class Anywhere(AttrsCase):
    def test_an_acl_that_restates_the_mode_is_none(self):
        self.tool("nfscp", "-p", self.upload("a", "604"), "copy")
        self.assertEqual((self.local / "copy").stat().st_mode & 0o777, 0o604)
        self.assertNotIn('"acl"', self.output("nfsls", "--acl", "--json", self.at("a")))


class Acls(AttrsCase):
    def shut_out(self, name: str) -> str:
        self.tool("nfstool", "setfacl", "-m", "D::4002:r", self.upload(name))
        return self.at(name)

    def test_entries_are_added_shown_and_removed(self):
        file = self.upload("a", "640")
        self.assertEqual(self.acl("a"), ["user::rw-", "group::r--", "other::---"])
        self.tool("nfstool", "setfacl", "-m", "A::4002:rwa", file)
        self.assertIn("A::4002:rwatcy", self.acl("a"))
        self.assertIn("A::4002:rwatcy", self.output("nfsls", "--acl", "--json", file))
        self.tool("nfstool", "setfacl", "-m", "u:7:r", file, status=1)
        self.tool("nfstool", "setfacl", "-m", "A::7:q", file, status=2)
        self.tool("nfstool", "setfacl", "-b", file)
        self.assertEqual(self.acl("a"), ["user::rw-", "group::r--", "other::---"])

    def test_it_is_copied_exactly_and_compared(self):
        self.tool("nfscp", "-p", self.shut_out("a"), self.at("b"))
        self.assertEqual(self.acl("b"), self.acl("a"))
        self.tool("nfstool", "diff", self.at("a"), self.at("b"))
        self.tool("nfstool", "setfacl", "-m", "A::4003:r", self.at("b"))
        self.assertIn("acl differs", self.output("nfstool", "diff", self.at("a"), self.at("b"), status=6))
        self.tool("nfscp", "-p", "--sync", self.at("a"), self.at("b"))
        self.assertEqual(self.acl("b"), self.acl("a"))

    def test_a_tree_keeps_inheritable_entries_and_set_id_bits(self):
        self.tool("nfstool", "mkdir", "-m", "2755", self.at("d"))
        self.tool("nfstool", "chmod", "4755", self.shut_out("d/a"))
        self.tool("nfstool", "setfacl", "-m", "A:fdg:5002:rx", self.at("d"))
        self.tool("nfscp", "-a", self.at("d"), self.at("e"))
        self.assertIn("A:fdig:5002:rxtcy", self.acl("e"))
        self.assertEqual(self.mode("e/a"), "4755")
        self.tool("nfstool", "diff", self.at("d"), self.at("e"))

    def test_nobody_gains_where_it_is_lost(self):
        file = self.shut_out("a")
        for name, flags, status in ("kept", "-p", 1), ("dropped", "-p --no-acls", 0), ("new", "", 0):
            self.tool("nfscp", *flags.split(), file, name, status=status)
            self.assertEqual((self.local / name).stat().st_mode & 0o777, 0o600)

    def test_a_posix_acl_does_not_become_one(self):
        self.put_local("a", b"x")
        set_acl(self.local / "a", SHUT_OUT)
        self.tool("nfscp", "-p", "a", self.at("a"), status=1)
        self.assertEqual(self.mode("a"), "600")

    def test_a_replaced_file_keeps_its_own(self):
        file = self.shut_out("a")
        before = self.acl("a")
        self.tool("nfscp", "plain", file)
        self.assertEqual(self.acl("a"), before)

    def test_inheritable_entries_count_as_a_default_acl(self):
        self.tool("nfstool", "setfacl", "-m", "A:fdi:OWNER@:rwaDx,A:fdi:4002:rwaDx,A:fdi:GROUP@:t,A:fdi:EVERYONE@:t",
                  self.url(self.own))
        self.put_local("a", b"x")
        (self.local / "a").chmod(0o666)
        self.tool("nfscp", "a", self.at("inherits"))
        self.assertEqual(self.mode("inherits"), "660")
        self.tool("nfscp", "-p", "a", self.at("exact"))
        self.assertEqual(self.acl("exact"), ["user::rw-", "group::rw-", "other::rw-"])


class WithoutXattrs(AttrsCase):
    def test_a_file_that_cannot_be_read_is_replaced(self):
        self.tool("nfscp", "-o", "uid=4001,gid=4001", "plain", self.unreadable("a"))

    def test_the_commands_name_the_version(self):
        self.assertIn("NFSv4.2", self.fails(1, "nfstool", "getfattr", self.upload("a")))
        self.assertIn("NFSv4.2", self.fails(1, "nfstool", "setfattr", "-x", "user.a", self.at("a")))

    def test_a_loss_is_counted_once_or_is_a_failure(self):
        for name in "abc":
            self.put_local(f"tree/{name}", b"x")
        for name in "ab":
            os.setxattr(self.local / "tree" / name, "user.k", b"v")
        self.assertEqual(self.tool("nfscp", "-a", "tree", self.at("t")).stderr.count(b"2 files lost"), 1)
        self.tool("nfstool", "diff", "tree", self.at("t"))
        self.assertIn("extended attributes", self.fails(1, "nfscp", "-aXT", "--sync", "tree", self.at("t")))
        self.fails(1, "nfscp", "-a", "--remove-source-files", "tree", self.at("moved"))
        self.assertEqual(sorted(os.listdir(self.local / "tree")), ["a", "b"])


class Xattrs(AttrsCase):
    def dump(self, name: str) -> list[str]:
        return self.lines("nfstool", "getfattr", "-d", self.at(name))[1:-1]

    def test_they_are_set_shown_and_removed(self):
        file = self.upload("a")
        for name, value in ("user.c", "0x00fF"), ("user.b", r'"a\012\""'), ("user.a", ""):
            self.tool("nfstool", "setfattr", "-n", name, "--value", value, file)
        self.assertEqual(self.dump("a"), ['user.a=""', r'user.b="a\012\042"', r'user.c="\000\377"'])
        self.assertEqual(self.tool("nfstool", "getfattr", "-n", "user.c", "--only-values", file).stdout, b"\0\xff")
        self.tool("nfstool", "setfattr", "-x", "user.c", file)
        self.assertIn("no such extended attribute", self.fails(1, "nfstool", "getfattr", "-n", "user.c", file))
        self.assertIn("user.NAME", self.fails(2, "nfstool", "setfattr", "-x", "trusted.a", file))

    def test_they_go_up_and_back_and_are_mended(self):
        self.put_local("tree/a", b"x")
        for path in "tree", "tree/a":
            os.setxattr(self.local / path, "user.k", b"\0v")
        self.tool("nfscp", "-aX", "tree", self.at("t"))
        self.tool("nfscp", "-a", self.at("t"), "back")
        self.assertEqual([os.getxattr(self.local / path, "user.k") for path in ("back", "back/a")], [b"\0v"] * 2)
        self.tool("nfstool", "diff", "tree", self.at("t"))
        self.tool("nfstool", "setfattr", "-n", "user.extra", "--value=", self.at("t/a"))
        self.assertEqual(self.lines("nfstool", "diff", "tree", self.at("t"), status=6), ["a: xattrs differs"])
        self.tool("nfscp", "-aT", "--sync", "tree", self.at("t"))
        self.assertEqual(self.dump("t/a"), [r'user.k="\000v"'])

    def test_a_replaced_file_keeps_its_own(self):
        self.tool("nfstool", "setfattr", "-n", "user.k", "--value", "v", self.upload("a"))
        self.tool("nfscp", "plain", self.at("a"))
        self.assertEqual(self.dump("a"), ['user.k="v"'])

    def test_the_old_file_stays_if_its_own_cannot_be_read(self):
        self.tool("nfstool", "setfattr", "-n", "user.k", "--value", "v", self.unreadable("a"))
        copy = "nfscp", "-o", "uid=4001,gid=4001", "plain"
        self.assertIn("--inplace", self.fails(4, *copy, self.at("a")))
        self.tool(*copy, "--inplace", self.at("a"))
        self.assertEqual(self.dump("a"), ['user.k="v"'])


def load_tests(loader: unittest.TestLoader, *_: object) -> unittest.TestSuite:
    classes: list[type[AttrsCase]] = [Anywhere, WithoutXattrs]
    if VERSION == 4 and os.environ.get("NFSC_TEST_SERVER") == "knfsd":
        classes = [Anywhere, Acls, Xattrs]
    return unittest.TestSuite(map(loader.loadTestsFromTestCase, classes))
