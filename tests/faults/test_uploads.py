"""An upload gets its final name only once its data is stable."""
import os

from faulty import SIZE, FaultCase
from harness import MIB, snapshot


class Publishing(FaultCase):
    def test_a_name_taken_meanwhile_is_not_replaced(self):
        self.put_local("file", b"ours")
        for refusal in "", "status=NOTSUPP":
            self.tool("nfscp", "-n", "file", self.url("file"), fault=f"LINK {refusal} run=echo theirs >file")
            self.assertEqual(snapshot(self.remote), {"file": b"theirs\n"})
            (self.remote / "file").unlink()

    def test_without_link_the_final_name_is_made_exclusively(self):
        for refusal in "status=NOTSUPP", "status=PERM", "reject=PROC_UNAVAIL":
            self.writes_whole(f"LINK {refusal}", flags="-n")
            self.assertEqual([call.how for call in self.server.calls("CREATE") if call.name == "file"], ["exclusive"])

    def test_an_exclusive_create_where_times_cannot_be_set(self):
        self.writes_whole("SETATTR nth=1 status=INVAL", flags="--inplace")

    def test_attributes_survive_data_that_is_sent_again(self):
        self.put_local("file", SIZE)
        (self.local / "file").chmod(0o4755)
        os.utime(self.local / "file", (1000, 2000))
        self.tool("nfscp", "-p", "file", self.url("file"), fault="COMMIT nth=1 lose")
        copy = (self.remote / "file").stat()
        self.assertEqual((copy.st_mode, copy.st_mtime), (0o104755, 2000))


class UnstableData(FaultCase):
    def test_what_a_restart_loses_is_sent_again(self):
        for rule in "COMMIT nth=1 lose", "COMMIT nth=1 restart", "WRITE nth=3 lose", "WRITE nth=3 restart=ports":
            self.writes_whole(rule)

    def test_a_stream_is_kept_until_it_is_stable(self):
        data = self.put_local("file", 10 * MIB)
        self.tool("nfscp", "-", self.url("file"), stdin=data, fault="COMMIT times=2 lose")
        self.assertTrue(snapshot(self.remote) == {"file": data})

    def test_losses_that_go_on_lead_to_stable_writes(self):
        self.writes_whole("COMMIT lose")
        self.assertEqual(self.server.calls("WRITE")[-1].how, "file_sync")

    def test_a_server_that_makes_nothing_stable_is_a_failure(self):
        self.assertIn("stable", self.write_fails(1, "WRITE committed=0", "COMMIT lose"))

    def test_a_stable_write_that_is_reported_unstable_is_committed(self):
        self.writes_whole("WRITE committed=0", size=10)

    def test_a_commit_covers_only_the_writes_answered_before_it(self):
        self.writes_whole("WRITE from=7M nth=1 hold=300", size=10 * MIB)

    def test_each_piece_of_a_short_write_has_its_own_verifier(self):
        self.writes_whole("WRITE short=4000 committed=0", "WRITE nth=2 lose", size=10_000)

    def test_a_write_of_nothing_or_too_much_is_an_error(self):
        for action in "empty", "overlong":
            self.write_fails(1, f"WRITE nth=2 {action}")

    def test_a_failure_at_any_step_keeps_the_old_file(self):
        for procedure in "CREATE", "WRITE", "COMMIT", "RENAME":
            for status, exit_status in ("IO", 1), ("NOSPC", 8), ("DQUOT", 8), ("ROFS", 4), ("12345", 1):
                with self.subTest(procedure=procedure, status=status):
                    self.write_fails(exit_status, f"{procedure} status={status}")

    def test_only_verify_finds_a_server_that_stores_other_bytes(self):
        self.put_local("file", SIZE)
        self.fails(6, "nfscp", "--verify", "file", self.url("file"), fault="WRITE nth=2 corrupt")
        self.assertEqual(snapshot(self.remote), {})
