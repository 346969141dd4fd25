"""Outages in the middle of a job: nfs-ganesha is killed, and the link to the kernel's server is cut.

A firewall quota stops the traffic after so many bytes, so the outage never comes too late.
RESTART_SCALE=N makes the data N times as large, and kills up to three times in each job.
"""
import filecmp
import os
import random
import subprocess
import time
from functools import partial
from pathlib import Path

from harness import MIB
from real import RealCase

SCALE = int(os.environ.get("RESTART_SCALE", "1"))
SIZE = 24 * MIB * SCALE
DIRECTORIES, FILES = 10 * SCALE, 30
NO_RULES = "add table inet outage; delete table inet outage"


def nft(script: str) -> str:
    return subprocess.run(["nft", "-f", "-"], input=script, stdout=subprocess.PIPE, text=True, check=True).stdout


def cut_after(size: int, replies: str) -> None:
    nft(f"""{NO_RULES}
    table inet outage {{
        quota spent {{ over {size} bytes; }}
        counter dropped {{ }}
        chain calls {{ type filter hook output priority 0; tcp dport 2049 quota name spent counter name dropped drop; }}
        chain replies {{ type filter hook input priority 0; tcp sport 2049 quota name spent {replies}; }}
    }}""")


def mend() -> None:
    nft(NO_RULES)


class Outages(RealCase):
    def setUp(self) -> None:
        super().setUp()
        self.assertIn(f"with-{self.kind}", Path("/proc/1/cmdline").read_text(), "this is no launcher's namespace")
        self.addCleanup(mend)
        self.remote = self.url(self.own)

    def await_cut(self, process: subprocess.Popen[bytes]) -> None:
        while "packets 0 " in nft("list counter inet outage dropped"):
            self.assertIsNone(process.poll(), f"it ended before the outage: {(self.work / 'err').read_text()}")
            time.sleep(0.02)

    def survives(self, traffic: int, tool: str, *args: object) -> list[str]:
        """Runs a job that moves at least `traffic` bytes, and gives the lines that it prints."""
        kills = self.kind == "ganesha"
        # Cuts in a row would run together into one that outlasts the timeout.
        outages = min(SCALE, 3) if kills else 1
        cut = partial(cut_after, traffic // (outages + 1), "accept" if kills else "drop")
        cut()
        with open(self.work / "out", "wb") as out, open(self.work / "err", "wb") as err:
            process = self.start(tool, *args, "--stats", "--timeout", 15 if kills else 12, stdout=out, stderr=err)
        for left in reversed(range(outages)):
            self.await_cut(process)
            with subprocess.Popen([os.environ["NFS_RESTART"], "0.3"] if kills else ["true"]) as restart:
                time.sleep(0.2 if kills else 4.5)
                cut() if left else mend()
            self.assertEqual(restart.returncode, 0)
        status, said = process.wait(120), (self.work / "err").read_text()
        self.assertEqual(status, 0, said)
        self.assertRegex(said, r"[1-9]\d* retries")
        return (self.work / "out").read_text().splitlines()

    def make_file(self) -> None:
        dice = random.Random(1)
        with open(self.local / "file", "wb") as file:
            for _ in range(SIZE // MIB):
                file.write(dice.randbytes(MIB))

    def upload_tree(self) -> list[str]:
        # Ten deep, or a walk would have sent all of its calls before the outage.
        directories = [f"{number // 10}" + "/d" * (number % 10) for number in range(DIRECTORIES)]
        files = [f"{directory}/{number}" for directory in directories for number in range(FILES)]
        for name in files:
            self.put_local(f"tree/{name}")
        self.tool("nfscp", "-r", "tree", self.remote)
        return sorted(directories + files)

    def test_an_upload(self):
        self.make_file()
        self.survives(SIZE, "nfscp", "file", self.remote)
        self.tool("nfscp", self.remote, "back")
        self.assertTrue(filecmp.cmp(self.local / "file", self.local / "back", shallow=False))

    def test_a_download(self):
        self.make_file()
        self.tool("nfscp", "file", self.remote)
        self.survives(SIZE, "nfscp", self.remote, "back")
        self.assertTrue(filecmp.cmp(self.local / "file", self.local / "back", shallow=False))

    def test_a_walk(self):
        names = self.upload_tree()
        self.assertEqual(sorted(self.survives(100 * len(names), "nfsls", "-RU", self.remote)), names)

    def test_a_removal(self):
        self.survives(400 * len(self.upload_tree()), "nfstool", "rm", "-r", self.remote)
        self.fails(3, "nfsls", self.remote)
