"""Each fault of an NFSv4.1 session by itself, and sessions with little room."""
import itertools
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import sample
from compound import Compound, Status
from faults import (Expiry, HalfReply, LateCall, LateReply, LostCall, LostReply, LostSession, NEVER_DELAYED, Refusal,
                    Short, Silence, on, refusing)
from harness import MIB
from relay import Fault, Limits, Script
from relayed import RelayedCase, plant
from waiting import BRIEF, wait_until

SET_UP = "EXCHANGE_ID", "CREATE_SESSION", "RECLAIM_COMPLETE"
WORK = "LOOKUP", "CREATE", "OPEN", "WRITE", "SETATTR", "RENAME", "LINK", "READDIR", "READ", "READLINK"


def once_each(names: tuple[str, ...], fault: Callable[[Compound, str], Fault]) -> Script:
    """The first call with each of these operations meets the fault."""
    left = list(names)

    def script(call: Compound) -> Fault | None:
        for name in set(left) & set(call.names):
            left.remove(name)
            return fault(call, name)
        return None

    return script


class Trees(RelayedCase):
    """A tree goes up and down, and each kind of call meets the fault."""

    def survives(self, fault: Fault, names: tuple[str, ...] = SET_UP + WORK, seen: Status = Status.OK) -> None:
        with self.relay(once_each(names, lambda *_: fault)) as relay:
            self.round_trip(relay, plant(self.local / "tree"), self.own)
        self.assertEqual(len(relay.faults), len(names))
        self.assertGreater(relay.statuses[seen], len(names) // 2)

    def test_lost_calls(self):
        self.survives(LostCall())

    def test_lost_replies(self):
        self.survives(LostReply())

    def test_replies_that_break_off(self):
        self.survives(HalfReply())

    def test_late_replies(self):
        self.survives(LateReply(0.1))

    def test_calls_that_arrive_after_their_retry(self):
        self.survives(LateCall(0.1), WORK)

    def test_lost_sessions(self):
        self.survives(LostSession(), ("RECLAIM_COMPLETE", *WORK), Status.BADSESSION)

    def test_sessions_that_are_lost_with_a_reply(self):
        self.survives(LostSession(is_after=True), ("RECLAIM_COMPLETE", *WORK), Status.BADSESSION)

    def test_expiry(self):
        self.survives(Expiry(), WORK, Status.STALE_CLIENTID)

    def test_expiry_with_a_lost_reply(self):
        self.survives(Expiry(is_after=True), WORK, Status.STALE_CLIENTID)

    def test_delay_at_each_place_of_each_compound(self):
        """A compound that gets as far as one place is stopped at the next, the next time that it comes."""
        stopped: set[tuple[tuple[str, ...], int]] = set()

        def script(call: Compound) -> Fault | None:
            for index, name in enumerate(call.names):
                place = tuple(call.names), index
                if place not in stopped and name not in NEVER_DELAYED and name not in call.names[:index]:
                    stopped.add(place)
                    return Refusal(index, Status.DELAY)
            return None

        with self.faulty(script) as relay:
            self.round_trip(relay, plant(self.local / "tree"), self.own)

    def test_grace(self):
        with self.faulty(once_each(("OPEN", "WRITE", "READ", "RENAME"),
                                   lambda call, name: Refusal(call.names.index(name), Status.GRACE))) as relay:
            self.round_trip(relay, plant(self.local / "tree"), self.own)


class ExactlyOnce(RelayedCase):
    """These commands would fail if the server carried their change out twice."""

    def run_commands(self, script: Callable[[str], Script]) -> None:
        self.tool("nfstool", "mkdir", self.url(self.own))
        for name, *words in (("CREATE", "nfstool", "mkdir", "/directory"), ("OPEN", "nfstool", "touch", "/file"),
                             ("LINK", "nfstool", "ln", "/file", "/link"),
                             ("RENAME", "nfstool", "mv", "/link", "/moved"), ("REMOVE", "nfstool", "rm", "/file")):
            with self.faulty(script(name)) as relay:
                self.tool(words[0], *(self.through(relay, self.own + word) if word[0] == "/" else word
                                      for word in words[1:]))
        self.assertEqual(self.lines("nfsls", "-a", self.url(self.own)), ["directory", "moved"])

    def test_a_lost_reply_comes_from_the_servers_cache(self):
        self.run_commands(lambda name: on(name, LostReply(), times=2))

    def test_a_retry_keeps_its_slot_and_number(self):
        with self.faulty(on("CREATE", LostReply())) as relay:
            self.tool("nfstool", "mkdir", self.through(relay, self.own))
        first, *retries = (call.operations for call in relay.calls if "CREATE" in call.names)
        self.assertEqual(set(retries), {first})

    def test_delay_after_the_change(self):
        def script(name: str) -> Script:
            return on(name, lambda call: Refusal(max(index for index, other in enumerate(call.names)
                                                     if other not in NEVER_DELAYED), Status.DELAY))
        self.run_commands(script)

    def test_a_session_that_is_lost_before_the_change(self):
        self.run_commands(lambda name: on(name, LostSession()))

    def test_a_name_that_was_taken_stays_a_failure(self):
        self.tool("nfstool", "mkdir", self.url(self.own))
        with self.faulty(on("CREATE", LostReply())) as relay:
            self.assertIn("exists", self.fails(1, "nfstool", "mkdir", self.through(relay, self.own)))


class LittleRoom(RelayedCase):
    """The relay fails a call that passes its session's limits."""

    def copies_within(self, limits: Limits, script: Script = lambda _: None) -> None:
        tree = plant(self.local / "tree", files=30)
        self.put_local("tree/" + "deep/" * 20 + "n" * 255, b"x")
        with self.relay(script, limits) as relay:
            self.round_trip(relay, tree, self.own)
            self.assertEqual(self.tool("nfscat", self.through(relay, f"{self.own}/{'deep/' * 20}{'n' * 255}")).stdout,
                             b"x")

    def test_one_slot(self):
        self.copies_within(Limits(slots=1))

    def test_one_slot_and_lost_replies(self):
        calls = itertools.count(1)
        self.copies_within(Limits(slots=1), lambda _: None if next(calls) % 40 else LostReply())

    def test_sixteen_operations(self):
        self.copies_within(Limits(operations=16))

    def test_tiny_messages(self):
        """Linux refuses READLINK unless the longest target would fit."""
        self.copies_within(Limits(request=2048, response=5000, cached_response=2048))

    def test_short_reads_writes_and_pages(self):
        self.copies_within(Limits(), lambda _: Short(3001))

    def test_a_session_that_is_too_small_is_named(self):
        with self.relay(limits=Limits(operations=3)) as relay:
            self.assertIn("3 operations", self.fails(1, "nfscat", self.through(relay, "sample/small")))


class Versions(RelayedCase):
    def up_to(self, minor_version: int) -> Script:
        return lambda call: Refusal(0, Status.MINOR_VERS_MISMATCH) if call.minor_version > minor_version else None

    def test_the_best_minor_version_is_used(self):
        for best in 1, 2:
            with self.relay(self.up_to(best)) as relay:
                self.round_trip(relay, plant(self.local / str(best)), f"{self.own}.{best}")
            self.assertEqual({call.minor_version for call in relay.calls if call.turn}, {best})

    def test_a_minor_version_that_is_given_and_missing(self):
        with self.faulty(self.up_to(1)) as relay:
            self.assertIn("NFSv4.2", self.fails(5, "nfsls", self.through(relay, "sample", version="4.2")))

    def test_a_server_with_only_4_0(self):
        with self.faulty(self.up_to(0)) as relay:
            self.assertIn("only NFSv4.0", self.fails(5, "nfsls", self.through(relay, "sample")))


class Failures(RelayedCase):
    def test_a_server_that_stays_busy(self):
        with self.faulty(refusing("READ", Status.DELAY, times=10**6)) as relay:
            self.assertIn("busy", self.fails(5, "nfscat", self.through(relay, "sample/small", timeout=2 * BRIEF)))

    def test_a_server_that_loses_every_session(self):
        with self.faulty(on("READ", LostSession(), times=10**6)) as relay:
            self.assertIn("session", self.fails((1, 5), "nfscat", self.through(relay, "sample/small")).lower())

    def test_a_failed_write_publishes_nothing(self):
        self.put_local("file", 3 * MIB)
        self.tool("nfstool", "mkdir", self.url(self.own))
        with self.faulty(refusing("WRITE", Status.NOSPC, after=1)) as relay:
            self.assertIn("No space", self.fails(8, "nfscp", "file", self.through(relay, f"{self.own}/file")))
        self.assertEqual(self.lines("nfsls", "-a", self.url(self.own)), [])

    def test_a_failed_read_is_no_end_of_file(self):
        with self.faulty(refusing("READ", Status.IO, after=2, times=10**6)) as relay:
            self.fails(1, "nfscp", self.through(relay, "sample/large"), "back")
        self.assertEqual(list(self.local.iterdir()), [])


class OpenFiles(RelayedCase):
    def test_a_server_that_needs_files_to_be_open(self):
        with self.faulty(needing_opens) as relay:
            self.round_trip(relay, plant(self.local / "tree"), self.own)

    def test_opens_are_made_again_after_expiry(self):
        expire = once_each(("READ", "WRITE"), lambda *_: Expiry())
        with self.relay(lambda call: needing_opens(call) or expire(call)) as relay:
            self.round_trip(relay, plant(self.local / "tree"), self.own)
        self.assertEqual(relay.faults.count(Expiry()), 2)

    def upload_with_a_pause(self, name: str, script: Script) -> None:
        with self.relay(script) as relay:
            upload = self.start("nfscp", "-", self.through(relay, name), stdin=subprocess.PIPE, preexec_fn=None)
            assert upload.stdin
            upload.stdin.write(sample.FILES["large"])
            upload.stdin.flush()
            wait_until(lambda: relay.count("WRITE"))
            time.sleep(1.6 * int(os.environ["NFS_LEASE"]))
            upload.communicate(b"end", timeout=60)
        self.assertEqual(upload.returncode, 0)
        self.assertTrue(self.tool("nfscat", self.url(name), preexec_fn=None).stdout == sample.FILES["large"] + b"end")

    def test_pauses_for_longer_than_the_lease_and_a_connection_that_falls_silent(self):
        """Three uploads share one wait."""
        scripts: list[Script] = [lambda _: None, needing_opens, on("WRITE", Silence())]
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.upload_with_a_pause, (f"{self.own}.{letter}" for letter in "abc"), scripts))


def needing_opens(call: Compound) -> Fault | None:
    """Refuses the anonymous stateid, as a server may (RFC 5661, 8.2.3)."""
    for index, operation in enumerate(call.operations):
        if operation.name in ("READ", "WRITE") and operation.arguments[:16] == bytes(16):
            return Refusal(index, Status.BAD_STATEID)
    return None
