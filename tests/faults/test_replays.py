"""Changes whose replies are lost."""
from faulty import FaultCase, isolated
from harness import snapshot
from waiting import BRIEF


class Replays(FaultCase):
    def test_a_removal_that_finds_the_name_gone_has_succeeded(self):
        self.put("d/file")
        self.tool("nfstool", "rm", self.url("d/file"), fault="REMOVE nth=1 cut=after")
        self.tool("nfstool", "rmdir", self.url("d"), fault="RMDIR nth=1 cut=after")
        self.assertEqual(snapshot(self.remote), {})

    def test_a_call_stays_replayed_after_a_busy_answer(self):
        self.put("file")
        self.tool("nfstool", "rm", self.url("file"), fault=["REMOVE nth=1 cut=after", "REMOVE nth=2 status=JUKEBOX"])
        self.assertEqual([call.status for call in self.server.calls("REMOVE")][1:], ["JUKEBOX", "NOENT"])

    def test_a_rename_or_link_is_known_by_its_handle(self):
        self.put("a", b"x")
        self.tool("nfstool", "mv", self.url("a"), self.url("b"), fault="RENAME nth=1 cut=after")
        self.tool("nfstool", "ln", self.url("b"), self.url("c"), fault="LINK nth=1 cut=after")
        self.assertEqual(snapshot(self.remote), {"b": b"x", "c": b"x"})

    def test_a_rename_is_found_out_across_a_stale_handle(self):
        for stale in "RENAME nth=2 status=STALE", "LOOKUP name=b after=1 times=1 status=STALE":
            self.put("d/a", b"x")
            self.tool("nfstool", "mv", self.url("d/a"), self.url("d/b"), fault=["RENAME nth=1 cut=after", stale])
            self.assertEqual(snapshot(self.remote / "d"), {"b": b"x"})

    def test_a_copy_is_made_again_if_new_handles_hide_its_rename(self):
        def lost(nth: int) -> tuple[str, str]:
            return f"RENAME nth={nth} cut=after", f"RENAME nth={nth + 1} restart=handles"

        self.writes_whole(*lost(1))
        self.writes_whole(*lost(1), flags="--resume")
        self.writes_whole(*lost(2), flags="--resume")
        (self.local / "link").symlink_to("target")
        self.tool("nfscp", "-aT", "link", self.url("file"), fault=lost(1))
        self.assertEqual([path.readlink().name for path in self.remote.iterdir()], ["target"])

    def test_the_work_of_another_client_is_not_taken_for_ours(self):
        self.put("a", b"ours")
        self.fails(1, "nfstool", "ln", self.url("a"), self.url("lock"), fault="LINK nth=1 cut=before run=echo >lock")
        self.assertIn("outcome unknown", self.fails(1, "nfstool", "mv", self.url("a"), self.url("lock"),
                                                    fault="RENAME nth=1 cut=before run=rm a"))

    def test_a_lock_is_never_guessed_to_be_held(self):
        said = self.fails(1, "nfstool", "mkdir", self.url("a"), fault="MKDIR nth=1 cut=after")
        self.assertIn("outcome unknown", said)
        said = self.fails(1, "nfstool", "ln", "-s", "x", self.url("b"), fault="SYMLINK nth=1 cut=after")
        self.assertIn("outcome unknown", said)

    def test_an_unanswered_change_is_status_1_not_5(self):
        said = self.fails(1, "nfstool", "mkdir", self.url("lock", timeout=BRIEF), fault="MKDIR drop=reply")
        self.assertIn("outcome unknown", said)

    @isolated
    def test_a_reply_cache_removes_the_doubt(self):
        self.tool("nfstool", "mkdir", self.url("lock"), fault=["MKDIR reply-cache", "MKDIR nth=1 cut=after"])
        self.assertEqual(snapshot(self.remote), {"lock": False})

    def test_an_exclusive_create_is_known_by_its_verifier(self):
        self.writes_whole("CREATE nth=1 cut=after", flags="--inplace")
        self.assertEqual([call.how for call in self.server.calls("CREATE")], ["exclusive"] * 2)

    def test_an_exclusive_create_gets_its_mode_and_times(self):
        self.writes_whole(size=0, flags="--inplace")
        made, source = (self.remote / "file").stat(), (self.local / "file").stat()
        self.assertEqual(made.st_mode, source.st_mode)
        for time in made.st_atime, made.st_mtime:
            self.assertAlmostEqual(time, source.st_mtime, delta=600)
