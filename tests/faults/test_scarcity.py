"""Too few descriptors, no room on the local disk, and no reserved port."""
import resource
import socket
import subprocess
from contextlib import ExitStack

from faulty import FaultCase, isolated
from harness import MIB, snapshot
from waiting import BRIEF

RESERVED = range(665, 1024)


def allow_64_descriptors() -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))


class Descriptors(FaultCase):
    def test_a_wide_and_deep_tree_needs_no_more_than_64(self):
        for number in range(300):
            self.put_local(f"tree/{number % 100}/{number}", 100)
        self.put_local(f"tree/{'d/' * 20}file", MIB)
        self.server.fault("READ,WRITE delay=20")
        for command in (("nfscp", "-a", "tree", self.url("tree")), ("nfscp", "-a", self.url("tree"), "back"),
                        ("nfstool", "diff", "--content", "tree", self.url("tree")),
                        ("nfstool", "rm", "-r", self.url("tree"))):
            self.tool(*command, preexec_fn=allow_64_descriptors)
        self.assertTrue(snapshot(self.local / "back") == snapshot(self.local / "tree"))
        self.assertEqual(snapshot(self.remote), {})

    def test_many_operands_share_their_connections(self):
        names = self.put_many(count=200)
        done = self.tool("nfscat", *(self.url(f"d/{name}") for name in names), preexec_fn=allow_64_descriptors)
        self.assertEqual(done.stdout.decode(), "".join(names))


class Disk(FaultCase):
    @isolated
    def test_a_full_disk_keeps_the_old_file_and_no_partial_one(self):
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=256k", "tmpfs", self.local], check=True)
        self.addCleanup(subprocess.check_call, ["umount", self.local])
        self.put("d/large", MIB)
        old = self.put_local("large", b"yesterday")
        self.assertIn("No space", self.fails(8, "nfscp", "-rT", self.url("d"), "."))
        self.assertEqual(snapshot(self.local), {"large": old})

    def test_a_full_standard_output(self):
        self.put("file", 10)
        with open("/dev/full", "wb") as full:
            for command in ("nfscat", self.url("file")), ("nfscp", self.url("file"), "-"), ("nfsls", self.url()):
                self.assertIn("No space", self.fails(8, *command, stdout=full))


class ReservedPorts(FaultCase):
    def take(self, ports: range) -> ExitStack:
        stack = ExitStack()
        for port in ports:
            stack.enter_context(socket.socket()).bind(("", port))
        return stack

    @isolated
    def test_when_all_are_taken_the_message_says_so(self):
        with self.take(RESERVED):
            self.reads_whole()
            self.assertIn("are in use", self.read_fails(1, resvport="yes"))
            for export in "/secure", "/tooweak":
                self.assertIn("are in use", self.read_fails((1, 5), export=export, timeout=BRIEF))

    @isolated
    def test_a_run_gives_them_back_at_once(self):
        with self.take(RESERVED[2:]):
            for _ in range(10):
                self.reads_whole(size=10, export="/secure", timeout=5)
