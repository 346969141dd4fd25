"""Listings that start over, and directories that change under them."""
import os

from faulty import FaultCase
from harness import snapshot

PAGES = "LIST page=7"


class Restarts(FaultCase):
    def test_each_name_is_given_once(self):
        for action in "status=BAD_COOKIE", "rewind", "status=STALE", "expire", "restart=handles":
            with self.subTest(action):
                self.lists_whole(PAGES, f"LIST nth=3 {action}")

    def test_they_are_bounded(self):
        self.put_many()
        for rule in "from=1 status=BAD_COOKIE", "endless=same", "endless=empty":
            said = self.fails(1, "nfsls", self.url("d"), fault=[PAGES, f"LIST {rule}"], seconds=20)
            self.assertIn("starting over", said)

    def test_names_that_stay_are_not_missed_when_others_go(self):
        names = self.put_many()
        listed = self.lines("nfsls", "-U", self.url("d"),
                            fault=[f"{PAGES} check-verifier", "LIST nth=3 run=sleep 0.02; rm d/0[01]?"])
        self.assertEqual(len(listed), len(set(listed)))
        self.assertLessEqual(set(names[20:]), set(listed))

    def test_two_directories_are_not_spliced(self):
        self.put_many()
        self.fails(7, "nfsls", self.url("d"), fault=[PAGES, "LIST nth=2 run=mkdir new; rm -r d; mv new d"])

    def test_a_page_that_fails_or_is_cut_short_fails_the_listing(self):
        self.put_many()
        for action in "status=IO", "truncate=200":
            self.fails(1, "nfsls", self.url("d"), fault=[PAGES, f"LIST nth=2 {action}"])

    def test_a_listed_name_that_cannot_be_found_is_no_success(self):
        self.put_many()
        self.fails(3, "nfscp", "-r", self.url("d"), "copy", fault=["LIST bare", "LOOKUP name=007 status=NOENT"])

    def test_nor_is_one_that_a_smaller_page_would_hide(self):
        names = [f"{number:03}" for number in range(12)]
        for name in names:
            self.put(f"d/{name}")
        faults = ["READDIRPLUS bare", "READDIR page=3", "LOOKUP name=0* status=NOENT"]
        said = os.fsdecode(self.tool("nfsls", "-l", self.url("d"), fault=faults, status=3).stderr)
        self.assertEqual([name for name in names if f"/d/{name}" not in said], [])

    def test_a_mirror_keeps_what_a_broken_listing_left_out(self):
        self.put_many()
        self.tool("nfscp", "-r", self.url("d"), "copy")
        self.fails(1, "nfscp", "-rT", "--sync", "--delete", self.url("d"), "copy",
                   fault=[PAGES, "LIST from=1 status=IO"])
        self.assertEqual(snapshot(self.local / "copy"), snapshot(self.remote / "d"))


class Removal(FaultCase):
    def test_a_directory_is_listed_whole_first(self):
        self.put_many()
        self.tool("nfstool", "rm", "-r", self.url("d"), fault=f"{PAGES} check-verifier")
        order = [call.proc == "REMOVE" for call in self.server.calls("READDIRPLUS", "READDIR", "REMOVE")]
        self.assertEqual(order, sorted(order))
        self.assertEqual(snapshot(self.remote), {})

    def test_it_is_listed_again_after_notempty(self):
        self.put_many()
        self.tool("nfstool", "rm", "-r", self.url("d"), fault="RMDIR nth=1 run=touch d/late")
        self.assertEqual(snapshot(self.remote), {})

    def test_where_each_removal_restarts_every_listing(self):
        for number in range(12):
            self.put_many(f"d/{number}", 10 * number + 1)
        self.tool("nfstool", "rm", "-r", self.url("d"), fault=f"{PAGES} fickle delay=2")
        self.assertEqual(snapshot(self.remote), {})
