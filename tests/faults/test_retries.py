"""Timeouts, new connections and busy servers."""
import socket
from itertools import pairwise

from faulty import FaultCase, isolated
from harness import MIB
from waiting import BRIEF


class Timeouts(FaultCase):
    def test_a_slow_reply_is_progress(self):
        self.reads_whole("READ trickle=50 piece=100", size=5000, timeout=2.4)
        self.assertEqual(len(self.server.calls("READ")), 1)

    def test_a_slowly_taken_call_is_progress(self):
        self.writes_whole("nfs throttle=12K", size=2 * MIB, timeout=1.2)

    def test_a_silent_program_is_named(self):
        for program, name in ("rpcbind", "rpcbind"), ("mount", "mountd"), ("nfs", "NFS"):
            self.assertIn(name, self.read_fails(5, f"{program} drop=call", timeout=BRIEF))

    def test_the_same_part_of_a_reply_again_is_no_progress(self):
        self.read_fails(5, "READ cut=mid", timeout=BRIEF)

    def test_resends_and_calls_to_rpcbind_are_no_progress(self):
        self.write_fails(5, "WRITE cut=before", timeout=BRIEF)
        self.assertGreater(len(self.server.calls("GETADDR")), 2)

    def test_a_first_refusal_fails_at_once(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            port = closed.getsockname()[1]
            self.assertIn("refused", self.read_fails(5, nfsport=port, mountport=port, timeout=0))
            self.assertIn("refused", self.read_fails(5, nfsport=port, timeout=0))


class Reconnecting(FaultCase):
    @isolated
    def test_a_call_is_resent_with_its_xid_from_its_port(self):
        """Only an abortive close frees the port in time; and only here can no other program be sharing it."""
        for action in "cut=before", "cut=after", "cut=mid", "stall":
            self.reads_whole(f"READ nth=1 {action}", size=10, timeout=3)
            first, second = self.server.calls("READ")
            self.assertNotEqual(first.connection, second.connection)
            self.assertEqual((first.xid, first.port), (second.xid, second.port), action)

    def test_the_wait_doubles_so_that_a_slow_commit_ends(self):
        """The first try is given up after 1.2 s, and the second takes longer than that."""
        self.writes_whole("COMMIT nth=1 drop=reply", "COMMIT delay=1400", timeout=3.6)
        first, second = self.server.calls("COMMIT")
        self.assertGreaterEqual(second.time - first.time, 600)

    def test_one_lost_reply_among_many_is_noticed(self):
        self.reads_whole("READ nth=2 drop=reply", timeout=1.5)

    def test_ports_are_asked_for_again_after_a_restart(self):
        self.reads_whole("READ nth=2 restart=ports down=200")

    def test_a_server_that_is_not_ready_after_a_restart_is_waited_for(self):
        self.reads_whole("READ nth=2 restart", "READ after=2 times=2 reject=PROG_UNAVAIL")

    def test_stray_and_reordered_replies_do_no_harm(self):
        self.reads_whole("READ jitter=10 double wrong-xid", rsize="32K")
        self.writes_whole("nfs jitter=10 double wrong-xid", wsize="32K")


class SlowCalls(FaultCase):
    """With a timeout of 6 s, a probe goes out after 1 s, and a call is overdue after 2."""

    def connections(self) -> set[int]:
        return {call.connection for call in self.server.calls() if call.program == "nfs"}

    def test_a_slow_removal_is_sent_once(self):
        self.put("file")
        self.tool("nfstool", "rm", self.url("file", timeout=6), fault="REMOVE hold=2400")
        self.assertEqual([call.status for call in self.server.calls("REMOVE")], ["OK"])
        self.assertEqual(len(self.connections()), 1)

    def test_a_full_connection_is_probed_too(self):
        self.writes_whole("WRITE times=128 hold=2400", size=MIB, wsize="4K", nconnect=1, timeout=6)
        offsets = [call.offset for call in self.server.calls("WRITE")]
        self.assertEqual(len(offsets), len(set(offsets)))
        self.assertEqual(len(self.connections()), 1)

    def test_a_lost_read_is_sent_again_on_its_connection(self):
        self.reads_whole("READ nth=1 drop=reply", size=10, timeout=6)
        first, second = self.server.calls("READ")
        self.assertEqual((first.xid, first.connection), (second.xid, second.connection))

    def test_a_change_on_a_dead_connection_is_sent_again(self):
        self.put("file")
        self.tool("nfstool", "rm", self.url("file", timeout=3), fault="REMOVE nth=1 stall")
        first, second = self.server.calls("REMOVE")
        self.assertNotEqual(first.connection, second.connection)
        self.assertEqual(second.status, "OK")

    def test_answered_probes_are_no_progress(self):
        said = self.fails(1, "nfstool", "mkdir", self.url("d", timeout=4.5), fault="MKDIR drop=call")
        self.assertRegex(said, "(?s)outcome unknown.*to MKDIR.*may yet make this change")
        self.assertEqual(len(self.server.calls("MKDIR")), 1)

    def test_calls_that_pass_a_change_do_not_keep_it_waiting(self):
        """The other files would take 15 s."""
        (self.local / "d").mkdir()
        for number in range(150):
            self.put_local(f"d/{number}", 1)
        said = self.fails(5, "nfscp", "-r", "-j2", "d", self.url(timeout=3),
                          fault=["WRITE nth=1 drop=call", "WRITE delay=100"])
        self.assertIn("to WRITE", said)
        self.assertLess(len(self.server.calls("WRITE")), 150)


class Busy(FaultCase):
    def test_each_retry_waits_and_has_a_new_xid(self):
        self.reads_whole("READ times=3 status=JUKEBOX", size=10)
        calls = self.server.calls("READ")
        self.assertEqual(len({call.xid for call in calls}), 4)
        for before, after in pairwise(calls):
            self.assertGreaterEqual(after.time - before.time, 45)

    def test_it_is_no_progress(self):
        self.assertIn("busy", self.read_fails(5, "READ status=JUKEBOX", timeout=BRIEF))

    def test_mount_may_be_busy_too(self):
        self.reads_whole("MNT nth=1 status=JUKEBOX")
