"""What nfscp says: JSON, the progress bar and the summary."""
import contextlib
import os
import re
import termios

from copying import CopyCase, write
from harness import MIB


class Report(CopyCase):
    def on_terminal(self, columns: int, *args: object, status: int = 0) -> str:
        ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (24, columns))
        tool = self.start("nfscp", *args, stderr=theirs, env={"TERM": "xterm"})
        os.close(theirs)
        shown = b""
        with open(ours, "rb", 0) as screen, contextlib.suppress(OSError):
            while piece := screen.read(4096):
                shown += piece
        self.assertEqual(tool.wait(), status, shown)
        return shown.decode()

    def test_json(self):
        write(self.remote, {"d/new": b"123", "d/old": b"45", "d/bad": b"6"})
        write(self.local, {"d/old": b""})
        *entries, summary = self.records("-r", self.url("d"), ".", fault="READ name=bad status=ACCES", status=4)
        bad, *good = sorted(entries, key=lambda entry: str(entry["path"]))
        self.assertEqual(good, [{"action": "create", "path": "d/new", "bytes": 3},
                                {"action": "update", "path": "d/old", "bytes": 2}])
        self.assertIn("denied", bad.pop("message"))
        self.assertEqual(bad, {"action": "error", "path": "d/bad", "bytes": 0, "status": 4})
        self.assertIsInstance(summary.pop("seconds"), float)
        self.assertEqual(summary, {"action": "summary", "created": 1, "updated": 1, "metadata": 0, "deleted": 0,
                                   "skipped": 0, "linked": 0, "backups": 0, "sources_removed": 0,
                                   "unchanged": 1, "errors": 1, "bytes": 5, "status": 4})

    def test_verbose_names_each_entry_acted_on(self):
        write(self.remote, {"d/new\033": b"1", "d/old": b"22"})
        write(self.local, {"d/old": b"", "d/gone": b""})
        said = self.copy("-rv", "--delete", self.url("d/."), "d").splitlines()
        self.assertEqual(sorted(line for line in said if not line.startswith("nfscp:")),
                         ["created new\\x1b", "deleted gone", "updated old"])

    def test_json_keeps_odd_names_as_text(self):
        write(self.remote, {os.fsdecode(b'a"\n\xff'): b""})
        self.assertEqual(self.actions("-rT", self.url(), "."), {'a"\n\ufffd': "create"})

    def test_bar_fits_the_window_and_gives_way_to_the_summary(self):
        self.put("file", MIB)
        for columns, pattern in (100, r"\[#* *\] .*/1.0M  0/1 files  .*B/s  .* left"), (20, r".*/1.0M"):
            shown = self.on_terminal(columns, "--limit-rate=2M", self.url("file"), ".")
            bars = re.findall(r"\r([^\r\033]+)\033\[J\r", shown)
            self.assertRegex("\n".join(bars), pattern)
            self.assertLess(max(map(len, bars)), columns)
            self.assertRegex(shown, r"\r\033\[Jnfscp: 1 (created|updated), 1.0MB in [\d.]+ s \(.*B/s\)\r\n$")

    def test_quiet_shows_only_failures(self):
        self.put("file")
        self.assertEqual(self.on_terminal(80, "-q", self.url("file"), "."), "")
        self.assertIn("none", self.on_terminal(80, "-q", self.url("none"), ".", status=3))

    def test_progress_in_a_pipe_is_plain_lines(self):
        self.put("file", 3 * MIB)
        said = self.copy("--progress", "--limit-rate=2M", self.url("file"), ".")
        self.assertRegex(said, r"^(nfscp: [^\r\033]* left\n)+nfscp: 1 created, 3.0MB in .*\n$")
