"""Short runs leave nothing on the server. SHORT_RUNS=N makes so many (40)."""
import os
import subprocess

from relayed import RelayedCase
from waiting import wait_until

RUNS = int(os.environ.get("SHORT_RUNS", "40"))


class ShortRuns(RelayedCase):
    def commands(self, own: str, small: str, large: str, absent: str) -> list[tuple[int, list[str]]]:
        """Each with its exit status."""
        return [(0, ["nfscat", small]), (0, ["nfscp", small, own]), (0, ["nfsls", "-l", own]), (3, ["nfscat", absent]),
                (0, ["nfscat", "--length=1", large]), (0, ["nfstool", "touch", own]), (0, ["nfscat", large]),
                (0, ["nfstool", "diagnose", own]), (0, ["nfstool", "rm", own])]

    @property
    def paths(self) -> list[str]:
        return [self.own, "sample/small", "sample/large", "sample/absent"]

    def test_each_destroys_its_client_id(self):
        with self.relay() as relay:
            for status, words in self.commands(*(self.through(relay, path) for path in self.paths)):
                self.tool(words[0], *words[1:], status=status)
                self.assertEqual(list(relay.clients), [], words)
        self.assertGreaterEqual(relay.count("DESTROY_CLIENTID"), 8)

    if os.environ["NFSC_TEST_SERVER"] == "knfsd":
        def clients(self) -> set[str]:
            return set(self.there("ls /proc/fs/nfsd/clients").split())

        def test_the_kernel_lists_none_of_them(self):
            """Its list is read after each round, before any lease could run out."""
            before = self.clients()
            with self.start("nfscat", self.url("sample/large"), stdout=subprocess.PIPE) as reader:
                wait_until(lambda: self.clients() - before, "the kernel does not list a running client")
                reader.communicate()
            commands = self.commands(*map(self.url, self.paths))
            for _ in range(0, RUNS, len(commands)):
                for status, words in commands:
                    self.tool(words[0], *words[1:], status=status)
                self.assertEqual(self.clients() - before, set())
