"""The test server serves rightly, and its faults really happen: other tests prove nothing otherwise."""
import socket

from raw import MOUNT, NFS, NO_CHANGE, RPCBIND, Link, RawCase
from xdr import xdr

UNCHECKED, GUARDED, EXCLUSIVE = range(3)
FILE_SYNC, FIFO = 2, 7


class Serving(RawCase):
    def test_names_are_made_moved_and_removed(self):
        self.nfs("MKDIR", self.root, b"directory", 1, 0o750, 0, 0, 0, 0, 0)
        self.nfs("CREATE", self.root, b"file", GUARDED, *NO_CHANGE)
        self.nfs("CREATE", self.root, b"file", GUARDED, *NO_CHANGE, status="EXIST")
        self.nfs("SYMLINK", self.root, b"link", *NO_CHANGE, b"file")
        self.nfs("MKNOD", self.root, b"fifo", FIFO, *NO_CHANGE)
        self.nfs("LINK", self.lookup(b"link"), self.root, b"again")
        self.nfs("RENAME", self.root, b"file", self.lookup(b"directory"), b"moved")
        self.nfs("RMDIR", self.root, b"directory", status="NOTEMPTY")
        self.nfs("REMOVE", self.root, b"link")
        self.assertEqual(sorted(p.name for p in self.remote.rglob("*")), ["again", "directory", "fifo", "moved"])
        self.assertEqual((self.remote / "directory").stat().st_mode, 0o40750)
        self.assertTrue((self.remote / "fifo").is_fifo())
        self.assertTrue(self.nfs("READLINK", self.lookup(b"again")).data.endswith(xdr(b"file")))

    def test_an_exclusive_create_knows_its_own_verifier(self):
        for verifier, status in (7, "OK"), (7, "OK"), (8, "EXIST"):
            self.nfs("CREATE", self.root, b"file", EXCLUSIVE, 1, verifier, status=status)

    def test_setattr_sets_times_on_a_symlink_itself_and_heeds_the_guard(self):
        (self.remote / "link").symlink_to("absent")
        change = (self.lookup(b"link"), 0, 0, 0, 0, 0, 2, 1000, 5)
        self.nfs("SETATTR", *change, 1, 1, 1, status="NOT_SYNC")
        self.nfs("SETATTR", *change, 0)
        self.assertEqual((self.remote / "link").lstat().st_mtime_ns, 1000_000_000_005)

    def test_a_handle_follows_a_rename_and_dies_with_its_file(self):
        self.put("old", b"data")
        handle = self.lookup(b"old")
        (self.remote / "old").rename(self.remote / "new")
        self.assertEqual(self.read(handle, 1, 10), (b"ata", 1))
        (self.remote / "new").unlink()
        self.put("new", b"other")
        self.nfs("GETATTR", handle, status="STALE")

    def test_permissions_follow_the_callers_identity(self):
        self.nfs("CREATE", self.root, b"file", UNCHECKED, 1, 0, 0, 0, 0, 0, 0, uid=4242)
        handle = self.lookup(b"file")
        self.assertEqual(self.nfs("GETATTR", handle).words(5), (1, 0, 1, 4242, 4242))
        self.nfs("WRITE", handle, 0, 0, 1, 0, b"x", uid=4242)
        self.assertTrue(self.nfs("ACCESS", handle, 0x3f, uid=4242).data.endswith(xdr(0)))
        self.nfs("READ", handle, 0, 0, 1, uid=4343, status="ACCES")
        self.nfs("SETATTR", handle, 1, 0o777, 0, 0, 0, 0, 0, 0, uid=4343, status="PERM")

    def test_export_rules(self):
        self.nfs("MKDIR", self.mount(b"/readonly"), b"directory", *NO_CHANGE, status="ROFS")
        self.assertEqual(self.connect(MOUNT).call(MOUNT, 3, 1, b"/secure").word(), 13)
        self.link.send(NFS, 3, 1, self.mount(b"/tooweak"))
        self.assertEqual(self.link.receive().words(5)[2:], (1, 1, 5))

    def test_mount_follows_a_symlink_unless_only_roots_may_be_mounted(self):
        self.put("directory/file")
        (self.remote / "link").symlink_to("directory")
        self.assertEqual(self.mount(b"/export/link"), self.lookup(b"directory"))
        self.server.fault("root-only")
        self.assertEqual(self.connect(MOUNT).call(MOUNT, 3, 1, b"/export/directory").word(), 13)

    def test_rpcbind_in_each_version_and_on_each_address(self):
        self.serve("--listen", "127.0.0.1", "--listen", "127.0.0.2", "--one-port")
        port, link = self.server.ports["nfsport"], self.connect(RPCBIND, "127.0.0.2")
        self.assertEqual(link.call(RPCBIND, 2, 3, MOUNT, 3, 6, 0).word(), port)
        for version in 3, 4:
            address = link.call(RPCBIND, version, 3, NFS, 3, b"tcp", b"", b"").opaque()
            self.assertEqual(address.decode(), f"127.0.0.2.{port >> 8}.{port & 255}")

    def test_a_listing_survives_removals(self):
        wanted = [b".", b".."] + [b"%d" % number for number in range(60)]
        for name in wanted[2:]:
            self.put(name.decode())
        seen: list[bytes] = []
        cookie: tuple[int, ...] = (0, 0)
        ended = 0
        while not ended:
            cookies, ended = self.page(cookie)
            seen += cookies
            cookie = cookies[seen[-1]]
            self.nfs("REMOVE", self.root, max(cookies))
        self.assertCountEqual(seen, wanted)


class Faults(RawCase):
    def setUp(self) -> None:
        super().setUp()
        self.put("file", b"0123456789")
        self.file = self.lookup(b"file")

    def picked(self, rule: str) -> list[int]:
        self.server.clear()
        self.server.fault(f"{rule} status=JUKEBOX")
        return [n for n in range(1, 10) if self.link.call(NFS, 3, 6, self.file, 0, n, 1).word()]

    def test_selectors(self):
        self.assertEqual(self.picked("READ nth=3"), [3])
        self.assertEqual(self.picked("nfs every=4"), [4, 8])
        self.assertEqual(self.picked("WRITE,READ nth=2 every=3 times=2"), [2, 5])
        self.assertEqual(self.picked("from=5 after=3 name=f*"), [8, 9])
        self.assertEqual(self.server.hits(), [2])
        for rule in "LIST", "name=other", "uid=5", "chance=0", "how=unstable", "address=127.0.0.2":
            self.assertEqual(self.picked(rule), [], rule)

    def test_a_mistyped_rule_is_refused(self):
        for rule in "RAED empty", "cut=sideways", "status=STAIL", "delay=soon", "bare=1", "times":
            self.assertRaises(RuntimeError, self.server.fault, rule)

    def test_a_restart_loses_just_what_was_not_stable(self):
        self.write(self.file, 0, b"AA")
        self.nfs("COMMIT", self.file, 0, 0, 0)
        before = self.write(self.file, 1, b"bbb")
        self.write(self.file, 8, b"cccccccccc")
        self.write(self.file, 20, b"D", FILE_SYNC)
        self.write(self.file, 30, b"e")
        self.server.now("restart=ports")
        self.assertRaises(ConnectionError, self.link.receive)
        self.assertEqual((self.remote / "file").read_bytes(), b"AA23456789" + bytes(10) + b"D")
        self.link = self.connect(NFS)
        self.assertNotEqual(self.write(self.file, 0, b"x")[2:], before[2:])

    def test_ports_that_a_restart_leaves_refuse_and_stay_taken(self):
        old = "127.0.0.1", self.server.ports["nfsport"]
        self.server.now("restart=ports")
        self.assertRaises(ConnectionRefusedError, socket.create_connection, old)
        with socket.socket() as other:
            self.assertRaises(OSError, other.bind, old)

    def test_a_server_that_is_down_refuses(self):
        self.server.now("down=600000")
        self.assertRaises(ConnectionRefusedError, self.connect, NFS)

    def test_a_dead_address_does_not_answer(self):
        self.serve("--listen", "127.0.0.1", "--dead", "127.0.0.2")
        self.assertRaises(TimeoutError, socket.create_connection, ("127.0.0.2", self.server.ports["nfsport"]), 0.1)
        self.connect(NFS).call(NFS, 3, 0)

    def test_the_reply_cache_wants_the_same_port(self):
        self.server.fault("reply-cache", "nth=1 cut=after")
        first, remove = Link(self.server.ports["nfsport"], "127.0.0.1"), (NFS, 3, 12, self.root, b"file")
        port = first.socket.getsockname()[1]
        self.assertRaises(ConnectionError, first.call, *remove)
        first.close()
        again = Link(self.server.ports["nfsport"], "127.0.0.1", port)
        self.addCleanup(again.close)
        self.assertEqual([link.call(*remove).word() for link in (again, self.connect(NFS))], [0, 2])

    def test_a_throttled_call_takes_its_time(self):
        self.server.fault("throttle=1K")
        self.nfs("GETATTR", self.file)
        self.write(self.file, 0, bytes(5 << 10))
        before, after = self.server.calls()[-2:]
        self.assertGreaterEqual(after.time - before.time, 40)

    def test_expired_handles(self):
        self.server.now("expire")
        self.nfs("GETATTR", self.file, status="STALE")
        self.nfs("GETATTR", self.lookup(b"file"))
        self.server.now("expire=all")
        self.nfs("GETATTR", self.root, status="STALE")

    def test_cuts(self):
        for when in "before", "after", "mid":
            self.server.fault(f"times=1 cut={when}")
            self.assertRaises(ConnectionError, self.connect(NFS).call, NFS, 3, 9, self.root, when.encode(), *NO_CHANGE)
            self.assertEqual((self.remote / when).exists(), when != "before")

    def test_replies_lost_doubled_and_late(self):
        self.server.fault("nth=1 drop=reply", "nth=2 delay=600000", "nth=3 double", "nth=4 hold=20")
        for _ in range(4):
            self.link.send(NFS, 3, 0)
        self.assertEqual([self.link.xid - self.link.receive().word() for _ in range(3)], [1, 1, 0])

    def test_fragments_trickle_and_an_idle_connection_closes(self):
        self.server.fault("fragments=10 trickle=1 piece=7 idle=10")
        self.nfs("GETATTR", self.file)
        self.assertEqual(self.link.fragments, [10] * 11 + [2])
        self.assertRaises(ConnectionError, self.link.receive)

    def test_odd_reads(self):
        for rule, offset, wanted in (("short=2", 0, (b"01", 0)), ("empty", 0, (b"", 0)), ("eof=1", 0, (b"0123", 1)),
                                     ("past-end=junk", 10, (b"XXXX", 0)), ("overlong", 0, (b"X" * 4100, 1)),
                                     ("corrupt bare", 0, (b"01\xcd3", 0)), ("run=printf abc >file", 0, (b"abc", 1))):
            self.server.fault(f"times=1 {rule}")
            self.assertEqual(self.read(self.file, offset, 4), wanted, rule)

    def test_a_handle_by_path_meets_the_new_file(self):
        self.server.fault("by-path")
        handle = self.lookup(b"file")
        (self.remote / "file").unlink()
        self.put("file", b"new")
        self.assertEqual((self.read(handle, 0, 9), self.lookup(b"file")), ((b"new", 1), handle))

    def test_odd_listings(self):
        self.server.fault("times=1 alias=file:../a%00b")
        self.assertIn(b"../a\0b", self.page()[0])
        self.server.fault("page=1 fickle")
        [(first, cookie)] = self.page()[0].items()
        self.assertNotIn(first, self.page(cookie)[0])
        self.put("other")
        self.nfs("REMOVE", self.root, b"other")
        self.assertNotEqual(self.page(cookie)[0][first], cookie)
        self.server.fault("endless=fresh")
        self.assertNotEqual(self.page(), self.page())
        self.server.fault("check-verifier")
        self.nfs("READDIR", self.root, *cookie, 0, 0, 4096, status="BAD_COOKIE")

    def test_only_version_4(self):
        self.server.fault("v4-only")
        self.assertEqual(self.connect(RPCBIND).call(RPCBIND, 2, 3, MOUNT, 3, 6, 0).word(), 0)
        self.link.call(NFS, 4, 0)
        self.link.send(NFS, 3, 0)
        self.assertEqual(self.link.receive().words(8)[5:], (2, 4, 4))

    def test_chaos_never_repeats_what_a_client_retries_only_once(self):
        self.server.fault("GETATTR chaos=100")
        for _ in range(400):
            link = self.connect(NFS)
            link.send(NFS, 3, 1, self.file)
            try:
                link.send(NFS, 3, 0)
                link.receive()
            except ConnectionError:
                pass
            link.close()
        calls = self.server.calls("GETATTR")
        self.assertEqual([call.faults for call in calls].count("drop"), 1)
        self.assertEqual([call.status for call in calls].count("STALE"), 1)
        self.assertGreater(len({call.faults for call in calls}), 10)
