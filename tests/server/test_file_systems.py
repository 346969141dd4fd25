"""The test server's ACLs, and its likenesses of odd file systems."""
import os

from acls import acl_of, set_acl
from raw import MOUNT, NFSACL, NO_CHANGE, RawCase, Reply
from xdr import xdr

GUARDED = 1
ONE_READER = (5, 5, 1, 0, 6, 2, 4242, 4, 4, 0, 0, 16, 0, 4, 32, 0, 0)


class Acls(RawCase):
    def acl(self, procedure: int, *args: int | bytes, status: int = 0, uid: int = 0) -> Reply:
        reply = self.link.call(NFSACL, 3, procedure, *args, uid=uid)
        self.assertEqual(reply.word(), status)
        reply.attributes()
        return reply

    def test_a_mode_reads_as_four_entries(self):
        self.put("file")
        self.assertEqual(self.acl(1, self.lookup(b"file"), 15).data,
                         xdr(15, 4, 4, 1, os.getuid(), 6, 4, os.getgid(), 4, 16, 0, 4, 32, 0, 4, 0, 0))

    def test_an_acl_is_stored_and_decides_access(self):
        self.put("file")
        handle = self.lookup(b"file")
        self.acl(2, handle, 1, *ONE_READER, 0, 0, uid=4242, status=1)
        self.acl(2, handle, 1, *ONE_READER, 0, 0)
        self.assertEqual(acl_of(self.remote / "file"), "u::rw-,u:4242:r--,g::---,m::r--,o::---")
        self.nfs("READ", handle, 0, 0, 1, uid=4242)
        self.nfs("READ", handle, 0, 0, 1, uid=4343, status="ACCES")

    def test_a_default_acl_is_passed_down_until_a_setacl_leaves_it_out(self):
        set_acl(self.remote, "u::rwx,u:4242:rwx,g::---,m::r-x,o::---", default=True)
        self.nfs("CREATE", self.root, b"file", GUARDED, 1, 0o666, 0, 0, 0, 0, 0)
        self.assertEqual(acl_of(self.remote / "file"), "u::rw-,u:4242:rwx,g::---,m::r--,o::---")
        self.acl(2, self.root, 1, *ONE_READER, 0, 0)
        self.assertEqual(acl_of(self.remote, default=True), "")

    def test_no_acl(self):
        self.server.fault("no-acl")
        self.link.send(NFSACL, 3, 1, self.root, 15)
        self.assertEqual(self.link.receive().words(6)[5], 1)


class Oddities(RawCase):
    def attributes(self, name: bytes) -> tuple[int, ...]:
        return self.nfs("GETATTR", self.lookup(name)).words(21)

    def test_modes_and_owners_that_do_not_take(self):
        self.server.fault("fixed-mode=0664 ignore-owner")
        self.nfs("CREATE", self.root, b"file", GUARDED, *NO_CHANGE, uid=4242)
        self.nfs("SETATTR", self.lookup(b"file"), 1, 0o600, 1, 7, 0, 0, 0, 0, 0)
        self.assertEqual(self.attributes(b"file")[1:4], (0o664, 1, 4242))
        self.server.fault("refuse-mode")
        self.nfs("SETATTR", self.lookup(b"file"), 1, 0o600, 0, 0, 0, 0, 0, 0, status="PERM")

    def test_removal_of_any_type(self):
        self.put("full/file")
        self.server.fault("any-type")
        self.nfs("RMDIR", self.root, b"full", status="IO")
        self.nfs("RMDIR", self.lookup(b"full"), b"file")
        self.nfs("REMOVE", self.root, b"full")

    def test_coarse_times_reach_a_symlinks_target(self):
        self.put("file")
        (self.remote / "link").symlink_to("file")
        self.server.fault("follow-times step=2000000000")
        self.nfs("SETATTR", self.lookup(b"link"), 0, 0, 0, 0, 0, 2, 1001, 5, 0)
        self.assertEqual((self.remote / "file").stat().st_mtime_ns, 1000 * 10**9)

    def test_attributes_older_than_the_bytes(self):
        self.put("file", b"old")
        self.server.fault("READ stale-attributes run=printf newer >file")
        reply = self.nfs("READ", self.lookup(b"file"), 0, 0, 9)
        self.assertEqual((reply.attributes()[6], reply.words(2)[0]), (3, 5))

    def test_spellings(self):
        self.put("Caf\u00e9")
        for rule, name in ("fold=case", "cAF\u00e9"), ("fold=unicode", "Cafe\u0301"), ("name-max=5", "Caf\u00e9s"):
            self.server.clear()
            self.nfs("LOOKUP", self.root, name.encode(), status="NOENT")
            self.server.fault(rule)
            self.nfs("CREATE", self.root, name.encode(), GUARDED, *NO_CHANGE, status="EXIST")

    def test_identities(self):
        self.put("child/file")
        os.link(self.remote / "child/file", self.remote / "twin")
        self.server.fault("name=child fsid=7 fileid-salt=1", "handle-per-directory")
        inner = self.nfs("LOOKUP", self.lookup(b"child"), b"file").opaque()
        self.assertEqual(self.nfs("GETATTR", inner).words(21)[12], 7)
        self.assertEqual(self.attributes(b"child")[14], (self.remote / "child").stat().st_ino + 1 & 0xffffffff)
        self.assertNotEqual(self.attributes(b"twin")[12], 7)
        self.assertNotEqual(self.lookup(b"twin"), inner)

    def test_exports_for_other_hosts_and_of_one_file(self):
        self.put("a/file")
        self.put("b/file")
        self.serve("--export", "/x", "--export", "/x/a,other-hosts", "--export", "/x/b,dir=b,other-hosts=linux",
                   "--export", "/one,dir=a/file,clients=left right")
        mounter = self.connect(MOUNT)
        self.assertEqual(mounter.call(MOUNT, 3, 1, b"/x/a").word(), 13)
        self.assertEqual(self.mount(b"/x/b")[:4], self.mount(b"/x")[:4])
        self.mount(b"/one")
        self.assertIn(xdr(b"/one", 1, b"left", 1, b"right", 0), mounter.call(MOUNT, 3, 5).data)
