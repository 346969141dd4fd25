"""The ways of real servers, as the test server plays them."""
import json
import os

from faulty import FaultCase, isolated
from harness import MIB, snapshot


class SourcePorts(FaultCase):
    KINDS = "linux", "ganesha", "macos"

    def test_each_refusal_leads_to_the_same_advice(self):
        for kind in self.KINDS:
            self.serve("--export", f"/export,secure={kind}")
            self.assertIn("insecure", self.read_fails(4, resvport="no"))

    def test_linux_refuses_calls_with_perm(self):
        self.assertIn("insecure", self.read_fails(4, "nfs status=PERM", resvport="no"))

    @isolated
    def test_each_refusal_leads_root_to_a_reserved_port(self):
        for kind in self.KINDS:
            self.serve("--export", f"/export,secure={kind}")
            self.reads_whole("READ nth=2 cut=before")
            for call in self.server.calls("READ"):
                self.assertIn(call.port, range(665, 1024))


class Mounting(FaultCase):
    def test_a_missing_empty_or_partial_export_list(self):
        for answer in ("reject=PROC_UNAVAIL", "reject=PROG_MISMATCH truncate=24", "reject=SYSTEM_ERR", "exports=",
                       "exports=/readonly", "exports=/"):
            with self.subTest(answer):
                self.reads_whole(f"EXPORT {answer}", "MNT root-only", resvport="no")

    def test_every_mnt_answered_with_the_root(self):
        self.reads_whole("EXPORT reject=PROC_UNAVAIL", "MNT any-path", export="")

    def test_nothing_below_an_export_is_mounted(self):
        self.reads_whole()
        self.assertEqual(self.names("MNT"), ["/export"])

    def test_any_list_of_flavours(self):
        for flavors in "", "0", "0:1", "6:1":
            self.reads_whole(f"MNT flavors={flavors}")

    def test_an_old_rpcbind(self):
        self.reads_whole("rpcbind version=4 reject=PROG_MISMATCH")
        self.reads_whole("rpcbind version=4 reject=PROG_MISMATCH", "rpcbind version=3 reject=PROG_MISMATCH")

    def test_rpcbind_that_knows_no_mountd_on_a_server_with_one_port(self):
        self.serve("--one-port")
        self.reads_whole("GETADDR name=mount unregistered", nfsport=self.server.ports["nfsport"])

    def test_only_the_port_is_taken_from_rpcbind(self):
        self.serve("--listen", "127.0.0.1", "--listen", "127.0.0.2")
        port = self.server.ports["nfsport"]
        for address in "0.0.0.0", "127.0.0.2":
            self.reads_whole(f"GETADDR name=nfs uaddr={address}.{port >> 8}.{port & 255}")
            self.assertEqual({call.address for call in self.server.calls()}, {"127.0.0.1"})

    def test_one_port_gets_one_connection_no_rpcbind_and_no_fragments(self):
        self.serve("--one-port")
        self.server.fault("fragmented cut=before", "WRITE delay=20")
        port = self.server.ports["nfsport"]
        self.writes_whole(size=16 * MIB, nfsport=port, mountport=port)
        self.assertEqual({call.connection for call in self.server.calls()}, {1})

    @isolated
    def test_a_host_with_only_loopback(self):
        self.reads_whole()


class Transfers(FaultCase):
    def test_any_limits_in_fsinfo(self):
        for limit in 0, 1000, 65537, 64 * MIB, 1024 * MIB:
            rule = "FSINFO " + " ".join(f"{key}={limit}" for key in ("rtmax", "rtpref", "wtmax", "wtpref", "dtpref"))
            self.writes_whole(rule, size=300_000)
            self.assertLessEqual(max(call.count for call in self.server.calls("WRITE")), limit or MIB)
            self.reads_whole(rule, size=300_000)
            self.assertLessEqual(max(call.count for call in self.server.calls("READ")), limit or MIB)

    def test_no_option_asks_for_more_than_a_record_holds(self):
        self.reads_whole("FSINFO rtmax=1G", size=20 * MIB, rsize="64M")
        self.assertLess(max(call.count for call in self.server.calls("READ")), 8 * MIB)

    def test_short_transfers(self):
        self.writes_whole("WRITE short")
        self.reads_whole("READ short")

    def test_no_optional_attributes_or_handles(self):
        self.writes_whole("nfs bare")
        self.lists_whole("nfs bare")
        self.reads_whole("nfs bare")

    def test_replies_in_many_fragments(self):
        self.reads_whole("fragments")
        self.reads_whole("fragments=1", size=5000)

    def test_an_idle_connection_is_closed(self):
        data = self.put("file", 1000)
        self.assertEqual(self.tool("nfscat", self.url("file"), fault=["nfs idle=10", "MNT delay=50"]).stdout, data)
        self.writes_whole("nfs idle=20", size=300_000, flags="--limit-rate=1M", wsize="128K")
        self.assertGreater(len({call.connection for call in self.server.calls("nfs")}), 1)


class Procedures(FaultCase):
    REFUSALS = "status=NOTSUPP", "reject=PROC_UNAVAIL"

    def test_no_readdirplus(self):
        for refusal in self.REFUSALS:
            self.lists_whole(f"READDIRPLUS {refusal}", "READDIR page=7")

    def test_a_page_a_little_larger_than_asked_for(self):
        names = self.put_many(count=100)
        listed = self.lines("nfsls", "-R", self.url("d") + "&readdir-buffer=4096", fault="LIST overshoot=1000")
        self.assertEqual(listed, names)

    def test_no_exclusive_create(self):
        self.writes_whole("CREATE how=exclusive status=NOTSUPP", flags="--inplace")
        self.assertEqual(self.server.calls("CREATE")[-1].how, "guarded")

    def test_no_commit(self):
        for refusal in self.REFUSALS:
            self.writes_whole(f"COMMIT {refusal}")

    def test_a_failure_with_nothing_after_its_status(self):
        self.read_fails(3, "LOOKUP status=NOENT truncate=28")


class Attributes(FaultCase):
    def test_the_type_is_not_taken_from_the_mode(self):
        self.put("file")
        entry = json.loads(self.tool("nfsls", "--json", self.url(), fault=f"nfs mode-bits={0o40000}").stdout)
        self.assertEqual((entry["type"], entry["mode"]), ("file", "0644"))

    def test_a_second_sync_copies_nothing_whatever_the_precision(self):
        self.put_local("d/file", b"x")
        os.utime(self.local / "d/file", ns=(1, 1_500_000_000_700_000_000))
        for name, rule in ("unfs3", "nfs seconds delta=1000000000"), ("linux", "nfs delta=1000000000"):
            for writes in 1, 0:
                self.run_with((rule,), "nfscp", "-rT", "--sync", "d", self.url(name))
                self.assertEqual(len(self.server.calls("WRITE")), writes)

    def test_times_of_a_symlink_that_are_ignored(self):
        (self.local / "d").mkdir()
        (self.local / "d/link").symlink_to("file")
        os.utime(self.local / "d/link", (1, 1), follow_symlinks=False)
        self.tool("nfscp", "-a", "d", self.url("d"), fault="SETATTR name=[!d]* ignore-times")
        self.tool("nfstool", "diff", "d", self.url("d"))
        self.assertEqual(snapshot(self.remote / "d"), snapshot(self.local / "d"))
